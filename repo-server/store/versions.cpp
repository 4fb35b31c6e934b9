#include "repo-server/store/versions.h"

#include <algorithm>

#include <fmt/core.h>

namespace samovar::store {
namespace {

std::vector<Version> versions_of(const Rows& rows) {
  std::vector<Version> versions;
  versions.reserve(rows.size());
  for (const Row& row : rows) versions.push_back(Version::from(row));
  return versions;
}

std::string select_versions(std::string_view rest) {
  return fmt::format("select {} from sv_version v cross join sv_revision r where r.revision = v.revision and {}",
                     Version::columns, rest);
}

/// Of the versions at a place, the one in a revision is the first to end after it, if it has begun by then. Where
/// nothing has changed since, that is the one without an end.
std::string select_listing(std::string_view condition) {
  return fmt::format(
      "select {} from sv_place p cross join sv_version v cross join sv_revision r "
      "where v.place_id = p.id and v.until_revision = case when p.changed_in <= ? then {} else ("
      "select w.until_revision from sv_version w where w.place_id = p.id and w.until_revision > ? "
      "order by w.until_revision limit 1) end "
      "and v.revision <= ? and r.revision = v.revision and p.path_key > ? and {} order by p.path_key limit ?",
      Version::columns, forever, condition);
}

}  // namespace

Version Version::from(const Row& row) {
  return {row.integer(0),  row.integer(1), row.integer(2),  row.integer(3), row.text(4),
          row.text(5),     row.text(6),    row.text(7),     row.integer(8), row.integer(9),
          row.integer(10), row.text(11),   row.integer(12), row.integer(13)};
}

std::optional<Version> find_version(Connection& sql, const meta::Path& path, Revision revision) {
  static const std::string statement = select_versions(
      "v.place_id = (select id from sv_place where path_key = ?) and v.until_revision > ? "
      "order by v.until_revision limit 1");
  const std::vector<Version> next = versions_of(sql.query(statement, {Bytes{path.key()}, revision}));
  return !next.empty() && next.front().revision <= revision ? std::optional(next.front()) : std::nullopt;
}

std::vector<Version> list_versions(Connection& sql, const meta::Path& directory, Revision revision,
                                   const Range& range) {
  static const std::string children = select_listing("p.parent_id = (select id from sv_place where path_key = ?)");
  static const std::string descendants = select_listing("p.path_key < ?");
  // The keys below /a lie between "/a/" and "/a0".
  const std::string stem = directory.is_root() ? "" : directory.key();
  const std::string after = std::max(stem + "/", range.after);
  const std::string bound = range.recursive ? stem + "0" : directory.key();
  return versions_of(sql.query(range.recursive ? descendants : children,
                               {revision, revision, revision, Bytes{after}, Bytes{bound}, range.limit}));
}

Version last_version(Connection& sql, Id artifact, Revision revision) {
  static const std::string statement =
      select_versions("v.artifact_id = ? and v.revision <= ? order by v.revision desc limit 1");
  return Version::from(sql.query(statement, {artifact, revision}).at(0));
}

std::vector<Version> list_deletions(Connection& sql, const meta::Path& path) {
  // A deletion has no place, so it is found through the version that it ended.
  static const std::string statement = fmt::format(
      "select {} from sv_place p cross join sv_version w cross join sv_version v cross join sv_revision r "
      "where p.path_key >= ? and p.path_key < ? and w.place_id = p.id and v.artifact_id = w.artifact_id "
      "and v.revision = w.until_revision and v.action = 'deleted' and r.revision = v.revision and not exists ("
      "select 1 from sv_version n where n.artifact_id = v.artifact_id and n.revision > v.revision) "
      "order by p.path_key, v.revision desc",
      Version::columns);
  const std::string bound = path.is_root() ? "0" : path.key() + "0";
  std::vector<Version> versions = versions_of(sql.query(statement, {Bytes{path.key()}, Bytes{bound}}));
  std::erase_if(versions, [&](const Version& version) { return !meta::Path(version.path).is_within(path); });
  return versions;
}

std::vector<Version> versions_made_in(Connection& sql, Revision revision) {
  std::vector<Version> versions = versions_of(sql.query(select_versions("v.revision = ?"), {revision}));
  std::ranges::sort(versions, {}, &Version::id);
  return versions;
}

}  // namespace samovar::store
