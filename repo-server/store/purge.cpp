#include "repo-server/store/purge.h"

#include <algorithm>
#include <set>

#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/sql/schema.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_reason_bytes = 4096;

/// The versions with content whose `column` is one of `ids`, oldest first.
std::vector<Version> versions_by(Connection& sql, std::string_view column, const std::set<Id>& ids) {
  const std::string statement = fmt::format(
      "select {} from sv_version v cross join sv_revision r "
      "where r.revision = v.revision and v.blob_id is not null and v.{} in",
      Version::columns, column);
  std::vector<Version> versions;
  for (const Row& row : sql.query_in(statement, std::vector<Value>(ids.begin(), ids.end()))) {
    versions.push_back(Version::from(row));
  }
  std::ranges::sort(versions, {}, &Version::id);
  return versions;
}

/// A move or a restore makes another version of the same content.
std::vector<Version> versions_like(Connection& sql, const meta::Path& path, Revision revision) {
  const std::optional<Version> named = find_version(sql, path, revision);
  if (!named || named->is_directory()) {
    throw Refusal(Reason::not_found, "no artifact was at {} in revision {}", path.text(), revision);
  }
  const auto differs = [&](const Version& other) {
    return other.blob != named->blob || other.secrets != named->secrets;
  };
  if (const Version last = last_version(sql, named->artifact); !differs(last)) {
    throw Refusal(Reason::rejected, "{} still has that content; commit a clean version, or delete it, first",
                  last.path);
  }
  std::vector<Version> versions = versions_by(sql, "artifact_id", {named->artifact});
  std::erase_if(versions, differs);
  return versions;
}

std::vector<Version> versions_of_deleted(Connection& sql, const meta::Path& path, Revision head) {
  if (find_version(sql, path, head)) {
    throw Refusal(Reason::rejected, "{} exists; delete it first, or name an earlier version of an artifact as PATH@REV",
                  path.text());
  }
  std::set<Id> artifacts;
  for (const Row& row : sql.query("select distinct v.artifact_id from sv_place p cross join sv_version v "
                                  "where p.path_key >= ? and p.path_key < ? and v.place_id = p.id",
                                  {Bytes{path.key()}, Bytes{path.key() + "0"}})) {
    const Version last = last_version(sql, row.integer(0));
    if (meta::Path(last.path).is_within(path)) artifacts.insert(last.artifact);
  }
  std::vector<Version> versions = versions_by(sql, "artifact_id", artifacts);
  if (versions.empty()) throw Refusal(Reason::not_found, "nothing deleted is kept at {}", path.text());
  return versions;
}

std::set<Id> ids_of(const std::vector<Version>& versions, Id Version::*member) {
  std::set<Id> ids;
  for (const Version& version : versions) ids.insert(version.*member);
  ids.erase(0);
  return ids;
}

/// Those of `ids` that no table names in `column` any more.
std::vector<Value> unused(Connection& sql, std::string_view column, std::set<Id> ids) {
  const std::vector<Value> all(ids.begin(), ids.end());
  for (const Table& table : all_tables()) {
    if (!table.has(column) || table.belongs_to_blob()) continue;
    for (const Row& row : sql.query_in(fmt::format("select {0} from {1} where {0} in", column, table.name), all)) {
      ids.erase(row.integer(0));
    }
  }
  return {ids.begin(), ids.end()};
}

void erase(Connection& sql, const std::vector<Version>& versions) {
  const std::set<Id> ids = ids_of(versions, &Version::id);
  // Like a deletion, a purged version has no place, so no revision shows it.
  sql.query_in(
      "update sv_version set action = 'purged', until_revision = revision, place_id = null, blob_id = null, size = 0, "
      "secrets_id = null, bindings_id = null where id in",
      std::vector<Value>(ids.begin(), ids.end()));
  sql.query_in("delete from sv_secrets where id in", unused(sql, "secrets_id", ids_of(versions, &Version::secrets)));
  sql.query_in("delete from sv_binding where id in", unused(sql, "bindings_id", ids_of(versions, &Version::bindings)));
  const std::vector<Value> blobs = unused(sql, "blob_id", ids_of(versions, &Version::blob));
  for (const Table& table : all_tables()) {
    if (table.belongs_to_blob()) sql.query_in(fmt::format("delete from {} where blob_id in", table.name), blobs);
  }
  sql.query_in("delete from sv_blob where id in", blobs);
}

}  // namespace

Purged purge(Repository& repository, const Caller& caller, const PurgeRequest& request) {
  caller.access.require(auth::Right::admin, meta::Path());
  require_text("the reason", request.reason, max_reason_bytes);
  if (!request.dry_run && meta::trimmed(request.reason).empty()) {
    throw Refusal(Reason::bad_request, "a purge needs a reason, for the audit trail");
  }
  Purged done;
  repository.transact([&](Transaction& transaction) {
    Connection& sql = transaction.sql();
    require_revision(request.revision.value_or(0), transaction.head());
    done.versions = request.revision ? versions_like(sql, request.path, *request.revision)
                                     : versions_of_deleted(sql, request.path, transaction.head());
    const std::set<Id> purged = ids_of(done.versions, &Version::id);
    done.copies = versions_by(sql, "blob_id", ids_of(done.versions, &Version::blob));
    std::erase_if(done.copies, [&](const Version& version) { return purged.contains(version.id); });
    if (request.dry_run) return;
    erase(sql, done.versions);
    for (const Version& version : done.versions) {
      audit(sql, caller,
            {"purge", version.path, fmt::format("version {}: {}", version.number, request.reason), version.revision});
    }
  });
  if (!request.dry_run) repository.database().read([&](Connection& sql) { done.scrubbed = sql.scrub(); });
  return done;
}

}  // namespace samovar::store
