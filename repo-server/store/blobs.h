#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "repo-server/store/repository.h"

/// Content, stored once for each SHA-256.
namespace samovar::store {

struct PackedBlob {
  explicit PackedBlob(std::string_view bytes);

  std::string unpacked() const;

  std::string sha256;
  std::int64_t size = 0;
  std::string compressed;
};

/// How many bytes to ask of read_blobs() at once.
constexpr std::int64_t blob_batch_bytes = 4 << 20;

/// Throws unless each blob is there and has its hash.
std::map<Id, std::string> read_blobs(Connection& sql, std::span<const Id> ids);

/// The id of each blob that is stored, by its hash.
std::map<std::string, Id> find_blobs(Connection& sql, std::span<const PackedBlob* const> blobs);

/// Inserts blobs that are not stored yet.
void insert_blobs(Connection& sql, const std::map<Id, const PackedBlob*>& blobs);

/// Reads the blobs back, to be sure of them before a commit ends.
void check_blobs(Connection& sql, const std::map<Id, const PackedBlob*>& blobs);

}  // namespace samovar::store
