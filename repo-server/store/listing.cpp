#include "repo-server/store/listing.h"

#include <algorithm>

#include <fmt/core.h>

#include "repo-server/store/snapshot.h"

namespace samovar::store {
namespace {

Version entry_of(const Row& row) {
  return {.artifact = row.integer(0),
          .number = row.integer(1),
          .revision = row.integer(2),
          .kind = row.text(3),
          .path = row.text(4),
          .size = row.integer(5),
          .author = row.text(6),
          .time = row.integer(7)};
}

/// The directory and its first entries. Nothing if it is none, or if anything in it has changed since the revision.
Rows rows_if_unchanged(Database& database, const meta::Path& directory, Revision revision, std::int64_t entries) {
  return database.query(
      "select artifact_id, number, revision, kind, path, size, author, committed_at from sv_listing "
      "where place_id = (select id from sv_place where path_key = ? and changed_in <= ?) order by path_key limit ?",
      {Bytes{directory.key()}, revision, std::min(entries, forever - 1) + 1});
}

std::string insert_rows(std::string_view listed_in, std::string_view condition) {
  return fmt::format(
      "insert into sv_listing select {}, p.path_key, v.artifact_id, v.number, v.revision, v.kind, v.path, v.size, "
      "r.author, r.committed_at from sv_revision r cross join sv_version v cross join sv_place p "
      "where r.revision = ? and v.revision = r.revision and p.id = v.place_id{}",
      listed_in, condition);
}

}  // namespace

Listing list_directory(Repository& repository, const Caller& caller, std::optional<Revision> revision,
                       const meta::Path& path, const Range& range) {
  const Snapshot snapshot(repository, caller, revision);
  Listing listing{snapshot.revision()};
  const bool is_first_page = !range.recursive && range.after <= path.key();
  if (is_first_page && caller.access.in(listing.revision).allows(auth::Right::read, path)) {
    if (const Rows rows = rows_if_unchanged(repository.database(), path, listing.revision, range.limit);
        !rows.empty()) {
      listing.top = entry_of(rows.front());
      listing.entries.reserve(rows.size() - 1);
      std::ranges::transform(std::span(rows).subspan(1), std::back_inserter(listing.entries), entry_of);
      return listing;
    }
  }
  listing.top = snapshot.find(path);
  listing.entries = snapshot.list(path, range);
  return listing;
}

void update_listings(Connection& sql, Revision revision, std::span<const Version> versions) {
  static const std::string in_parent = insert_rows("p.parent_id", "");
  static const std::string in_itself = insert_rows("p.id", " and v.kind = 'directory'");
  std::vector<Value> replaced;
  for (const Version& version : versions) {
    if (version.number > 1) replaced.emplace_back(version.artifact);
  }
  sql.query_in("delete from sv_listing where artifact_id in", replaced);
  sql.query(in_parent, {revision});
  if (std::ranges::any_of(versions, &Version::is_directory)) sql.query(in_itself, {revision});
}

}  // namespace samovar::store
