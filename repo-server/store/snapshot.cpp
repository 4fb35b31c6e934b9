#include "repo-server/store/snapshot.h"

#include <algorithm>
#include <map>

#include "repo-server/store/audit.h"
#include "repo-server/store/blobs.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/sealed_secrets.h"

namespace samovar::store {
namespace {

using auth::Right;

/// What is at the path or, failing that, what was there last.
std::optional<Version> find_last_occupant(Connection& sql, const meta::Path& path, Revision revision) {
  if (std::optional<Version> present = find_version(sql, path, revision)) return present;
  const Rows rows = sql.query(
      "select until_revision from sv_version where place_id = (select id from sv_place where path_key = ?) "
      "and until_revision <= ? order by until_revision desc limit 1",
      {Bytes{path.key()}, revision});
  return rows.empty() ? std::nullopt : find_version(sql, path, rows.front().integer(0) - 1);
}

/// The commits that changed anything at or below `path` that the caller could read, given where it was at the time.
std::vector<HistoryEntry> directory_history(Connection& sql, const auth::Access& access, const meta::Path& path,
                                            Revision before, std::int64_t limit) {
  std::map<Revision, HistoryEntry, std::greater<>> found;
  for (const auth::Grant& grant : access.grants()) {
    const bool is_below = auth::is_within(grant.directory_key, path.key());
    if (!grant.gives(Right::read) || (!is_below && !auth::is_within(path.key(), grant.directory_key))) continue;
    for (const Row& row : sql.query(
             "select r.revision, r.author, r.committed_at, r.message from sv_directory_change c "
             "cross join sv_revision r where c.place_id = (select id from sv_place where path_key = ?) "
             "and c.revision >= ? and c.revision <= ? and r.revision = c.revision order by c.revision desc limit ?",
             {Bytes{is_below ? grant.directory_key : path.key()}, grant.from, std::min(before - 1, grant.until),
              limit})) {
      found[row.integer(0)] = {row.integer(0), row.text(1), row.integer(2), row.text(3)};
    }
  }
  std::vector<HistoryEntry> entries;
  for (auto& [revision, entry] : found) {
    if (std::ssize(entries) < limit) entries.push_back(std::move(entry));
  }
  return entries;
}

/// For a directory that cannot be read: the readable ones below it, and those on the way to them.
std::vector<Version> list_ways(Connection& sql, const auth::Access& access, const meta::Path& directory,
                               Revision revision, const Range& range) {
  std::map<std::string, Version> found;
  for (const std::string& key : access.readable_below(directory)) {
    const meta::Path top(key);
    for (meta::Path way = top; way != directory; way = way.parent()) {
      if (way.key() <= range.after || (!range.recursive && way.parent() != directory)) continue;
      if (const std::optional<Version> version = find_version(sql, way, revision)) found[way.key()] = *version;
    }
    if (!range.recursive) continue;
    for (const Version& version : list_versions(sql, top, revision, range))
      found[meta::Path(version.path).key()] = version;
  }
  std::vector<Version> versions;
  for (auto& [key, version] : found) {
    if (std::ssize(versions) < range.limit) versions.push_back(std::move(version));
  }
  return versions;
}

/// Leaves out the times when the artifact was where the caller cannot read.
std::vector<HistoryEntry> artifact_history(Connection& sql, const auth::Access& access, Id artifact, Revision before,
                                           std::int64_t limit) {
  static const std::string statement = fmt::format(
      "select {}, r.message from sv_version v cross join sv_revision r "
      "where v.artifact_id = ? and v.revision < ? and r.revision = v.revision order by v.revision desc limit ?",
      Version::columns);
  std::vector<HistoryEntry> entries;
  for (std::int64_t wanted = limit; wanted > 0; wanted = limit - std::ssize(entries)) {
    const Rows rows = sql.query(statement, {artifact, before, wanted});
    for (const Row& row : rows) {
      Version version = Version::from(row);
      before = version.revision;
      const auth::Access earlier = access.in(version.revision - 1);
      const auth::Access then = version.action == "deleted" ? earlier : access.in(version.revision);
      if (!then.allows(Right::read, meta::Path(version.path))) continue;
      if (!earlier.allows(Right::read, meta::Path(version.moved_from))) version.moved_from.clear();
      entries.push_back({version.revision, version.author, version.time, row.text(Version::column_count), version});
    }
    if (std::ssize(rows) < wanted) break;
  }
  return entries;
}

}  // namespace

Snapshot::Snapshot(Repository& repository, const Caller& caller, std::optional<Revision> revision)
    : repository_(repository),
      caller_(caller),
      revision_(revision.value_or(caller.head)),
      access_(caller.access.in(revision_)) {
  require_revision(revision_, caller.head);
}

Version Snapshot::find(const meta::Path& path) const {
  access_.require_way(path);
  std::optional<Version> version;
  repository_.database().read([&](Connection& sql) { version = find_version(sql, path, revision_); });
  if (!version) throw Refusal(Reason::not_found, "{} does not exist in revision {}", path.text(), revision_);
  return *version;
}

std::vector<Version> Snapshot::list(const meta::Path& directory, const Range& range) const {
  access_.require_way(directory);
  std::vector<Version> versions;
  repository_.database().read([&](Connection& sql) {
    versions = access_.allows(Right::read, directory) ? list_versions(sql, directory, revision_, range)
                                                      : list_ways(sql, access_, directory, revision_, range);
  });
  return versions;
}

Snapshot::File Snapshot::read(const meta::Path& path, bool with_secrets) const {
  const Version version = find(path);
  if (version.is_directory()) throw Refusal(Reason::not_found, "{} is a directory", version.path);
  return std::move(read_all({&version, 1}, with_secrets).front());
}

std::vector<Snapshot::File> Snapshot::read_all(std::span<const Version> versions, bool with_secrets) const {
  std::vector<Id> blob_ids;
  std::vector<Id> secret_ids;
  for (const Version& version : versions) {
    if (!version.is_directory()) blob_ids.push_back(version.blob);
    if (!with_secrets || version.secrets == 0) continue;
    access_.require(Right::secrets, meta::Path(version.path));
    secret_ids.push_back(version.secrets);
  }
  std::map<Id, std::string> blobs;
  std::map<Id, Secrets> secrets;
  repository_.database().read([&](Connection& sql) {
    blobs = read_blobs(sql, blob_ids);
    secrets = read_secrets(sql, repository_.keys(), secret_ids);
  });
  std::vector<File> files;
  for (const Version& version : versions) {
    if (with_secrets && version.secrets != 0 && !secrets.contains(version.secrets)) {
      throw Refusal(Reason::rejected,
                    "the passwords in {} were sealed under a key that this server does not have; "
                    "commit the file with its passwords again",
                    version.path);
    }
    files.push_back({version, meta::reveal(blobs[version.blob], secrets[version.secrets])});
  }
  if (secret_ids.empty()) return files;
  // They leave the server only once this is on record.
  repository_.database().write([&](Connection& sql) {
    for (const Version& version : versions) {
      if (version.secrets == 0) continue;
      audit(sql, caller_, {"secrets.read", version.path, fmt::format("version {}", version.number), revision_});
    }
  });
  return files;
}

void Snapshot::walk(const Version& top, bool with_secrets, const std::function<void(const File&)>& visit) const {
  const meta::Path directory(top.path);
  access_.require_way(directory);
  Range range{.recursive = true, .limit = 512};
  for (std::vector<Version> page{top}; !page.empty(); page = list(directory, range)) {
    for (std::span<const Version> rest = page; !rest.empty();) {
      std::size_t count = 0;
      for (std::int64_t bytes = 0; count < rest.size() && bytes < blob_batch_bytes;) bytes += rest[count++].size;
      for (const File& file : read_all(rest.first(count), with_secrets)) visit(file);
      rest = rest.subspan(count);
    }
    range.after = meta::Path(page.back().path).key();
  }
}

std::vector<Version> Snapshot::deletions(const meta::Path& path) const {
  access_.require_way(path);
  std::vector<Version> versions;
  repository_.database().read([&](Connection& sql) { versions = list_deletions(sql, path); });
  std::erase_if(versions, [&](const Version& version) {
    return !access_.in(version.revision - 1).allows(Right::read, meta::Path(version.path));
  });
  return versions;
}

std::vector<HistoryEntry> Snapshot::history(const meta::Path& path, Revision before, std::int64_t limit) const {
  access_.require_way(path);
  before = std::clamp<Revision>(before, 0, revision_ + 1);
  std::vector<HistoryEntry> entries;
  repository_.database().read([&](Connection& sql) {
    const std::optional<Version> last = find_last_occupant(sql, path, revision_);
    const bool is_seen =
        last && (access_.in(last->revision).allows(Right::read, path) || !access_.readable_below(path).empty());
    if (!is_seen) throw Refusal(Reason::not_found, "nothing has been at {} up to revision {}", path.text(), revision_);
    entries = last->is_directory() ? directory_history(sql, access_, path, before, limit)
                                   : artifact_history(sql, access_, last->artifact, before, limit);
  });
  return entries;
}

}  // namespace samovar::store
