#include "repo-server/store/blobs.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <zstd.h>

#include "auth/digest.h"
#include "repo-server/store/sql/inserter.h"

namespace samovar::store {
namespace {

/// Small enough for MySQL's packet limit.
constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

std::runtime_error damaged(Id id) { return std::runtime_error(fmt::format("blob {} is missing or damaged", id)); }

struct StoredBlob {
  std::string sha256;
  std::int64_t size = 0;
  std::map<std::int64_t, std::string> chunks;
};

std::string unpack(Id id, const StoredBlob& blob) {
  std::string compressed;
  for (const auto& [ordinal, chunk] : blob.chunks) compressed += chunk;
  const auto size = static_cast<std::size_t>(blob.size);
  if (ZSTD_getFrameContentSize(compressed.data(), compressed.size()) != size) throw damaged(id);
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), size, compressed.data(), compressed.size()) != size ||
      auth::sha256(bytes) != blob.sha256) {
    throw damaged(id);
  }
  return bytes;
}

}  // namespace

PackedBlob::PackedBlob(std::string_view bytes)
    : sha256(auth::sha256(bytes)), size(std::ssize(bytes)), compressed(ZSTD_compressBound(bytes.size()), '\0') {
  const std::size_t length =
      ZSTD_compress(compressed.data(), compressed.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(length) != 0) throw std::runtime_error(ZSTD_getErrorName(length));
  compressed.resize(length);
  compressed.shrink_to_fit();
}

std::string PackedBlob::unpacked() const { return unpack(0, {sha256, size, {{0, compressed}}}); }

std::map<Id, std::string> read_blobs(Connection& sql, std::span<const Id> ids) {
  const std::set<Id> distinct(ids.begin(), ids.end());
  std::map<Id, StoredBlob> stored;
  for (const Row& row : sql.query_in("select b.id, b.sha256, b.size, c.ordinal, c.data "
                                     "from sv_blob b cross join sv_blob_chunk c where c.blob_id = b.id and b.id in",
                                     std::vector<Value>(distinct.begin(), distinct.end()))) {
    StoredBlob& blob = stored.try_emplace(row.integer(0), StoredBlob{row.text(1), row.integer(2)}).first->second;
    blob.chunks[row.integer(3)] = row.text(4);
  }
  std::map<Id, std::string> blobs;
  for (const Id id : distinct) blobs[id] = unpack(id, stored[id]);
  return blobs;
}

std::map<std::string, Id> find_blobs(Connection& sql, std::span<const PackedBlob* const> blobs) {
  std::vector<Value> hashes;
  for (const PackedBlob* blob : blobs) hashes.emplace_back(Bytes{blob->sha256});
  std::map<std::string, Id> ids;
  for (const Row& row : sql.query_in("select sha256, id from sv_blob where sha256 in", hashes)) {
    ids[row.text(0)] = row.integer(1);
  }
  return ids;
}

void insert_blobs(Connection& sql, const std::map<Id, const PackedBlob*>& blobs) {
  Inserter rows(sql, "sv_blob (id, sha256, size)");
  Inserter chunks(sql, "sv_blob_chunk (blob_id, ordinal, data)");
  for (const auto& [id, blob] : blobs) {
    rows.add({id, Bytes{blob->sha256}, blob->size});
    const std::string_view compressed = blob->compressed;
    for (std::int64_t ordinal = 0; ordinal * chunk_bytes < compressed.size(); ++ordinal) {
      chunks.add({id, ordinal, Bytes{compressed.substr(ordinal * chunk_bytes, chunk_bytes)}});
    }
  }
  rows.flush();
  chunks.flush();
}

void check_blobs(Connection& sql, const std::map<Id, const PackedBlob*>& blobs) {
  std::vector<Id> batch;
  std::int64_t bytes = 0;
  for (const auto& [id, blob] : blobs) {
    batch.push_back(id);
    bytes += blob->size;
    if (bytes < blob_batch_bytes) continue;
    read_blobs(sql, batch);
    batch.clear();
    bytes = 0;
  }
  read_blobs(sql, batch);
}

}  // namespace samovar::store
