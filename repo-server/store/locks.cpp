#include "repo-server/store/locks.h"

#include <algorithm>
#include <ctime>

#include "repo-server/store/audit.h"

namespace samovar::store {
namespace {

using auth::Right;

constexpr std::size_t max_note_bytes = 1024;

std::string select_locks() {
  return fmt::format(
      "select l.artifact_id, v.path, l.owner_id, l.owner, l.note, l.locked_at from sv_lock l cross join sv_version v "
      "where v.artifact_id = l.artifact_id and v.until_revision = {}",
      forever);
}

std::vector<Lock> locks_of(const Rows& rows) {
  std::vector<Lock> locks;
  locks.reserve(rows.size());
  for (const Row& row : rows) {
    locks.push_back(
        {row.integer(0), meta::Path(row.text(1)), row.integer(2), row.text(3), row.text(4), row.integer(5)});
  }
  std::ranges::sort(locks, {}, [](const Lock& each) -> const std::string& { return each.path.key(); });
  return locks;
}

std::vector<Lock> locks_around(Connection& sql, const meta::Path& path) {
  std::vector<Lock> locks = locks_of(sql.query(select_locks()));
  std::erase_if(locks, [&](const Lock& each) { return !each.path.is_within(path) && !path.is_within(each.path); });
  return locks;
}

/// `subject` is what to name if the caller cannot read what is locked.
std::string held(const Lock& found, const Caller& caller, std::string_view subject) {
  if (!caller.access.allows(Right::read, found.path)) return fmt::format("another user's lock covers {}", subject);
  return fmt::format("{} is locked by {}{}{}", found.path.text(), found.owner, found.note.empty() ? "" : ": ",
                     found.note);
}

void remove_lock(Connection& sql, Id artifact) { sql.query("delete from sv_lock where artifact_id = ?", {artifact}); }

}  // namespace

std::vector<Lock> list_locks(Repository& repository, const Caller& caller, const meta::Path& path) {
  std::vector<Lock> locks;
  repository.database().read([&](Connection& sql) { locks = locks_around(sql, path); });
  std::erase_if(locks, [&](const Lock& each) { return !caller.access.allows(Right::read, each.path); });
  return locks;
}

Lock lock(Repository& repository, const Caller& caller, const meta::Path& path, const std::string& note) {
  require_text("the note", note, max_note_bytes);
  caller.access.require(Right::read, path);
  caller.access.require(Right::write, path);
  Lock made;
  repository.transact([&](Transaction& transaction) {
    Connection& sql = transaction.sql();
    const std::optional<Version> version = find_version(sql, path, transaction.head());
    if (!version) throw Refusal(Reason::not_found, "{} does not exist", path.text());
    for (const Lock& other : locks_around(sql, path)) {
      if (other.owner_id != caller.id) throw Refusal(Reason::conflict, "{}", held(other, caller, path.text()));
    }
    made = {version->artifact, meta::Path(version->path), caller.id, caller.access.user(), note, std::time(nullptr)};
    remove_lock(sql, made.artifact);
    sql.query("insert into sv_lock (artifact_id, owner_id, owner, note, locked_at) values (?,?,?,?,?)",
              {made.artifact, made.owner_id, made.owner, made.note, made.time});
    audit(sql, caller, {"lock.take", version->path, note});
  });
  return made;
}

Lock unlock(Repository& repository, const Caller& caller, const meta::Path& path, bool breaks) {
  caller.access.require(Right::read, path);
  Lock removed;
  repository.transact([&](Transaction& transaction) {
    Connection& sql = transaction.sql();
    const std::vector<Lock> locks = locks_around(sql, path);
    const auto found = std::ranges::find(locks, path, &Lock::path);
    if (found == locks.end()) throw Refusal(Reason::not_found, "there is no lock on {} itself", path.text());
    removed = *found;
    const bool is_own = removed.owner_id == caller.id;
    if (!is_own && !breaks) throw Refusal(Reason::conflict, "{}", held(removed, caller, path.text()));
    if (!is_own) caller.access.require(Right::admin, path);
    remove_lock(sql, removed.artifact);
    audit(sql, caller, {is_own ? "lock.release" : "lock.break", removed.path.text(), removed.owner});
  });
  return removed;
}

std::vector<Problem> enforce_locks(Connection& sql, const Caller& caller, Draft& draft,
                                   std::span<const Draft::Item* const> items) {
  static const std::string statement = select_locks() + " and l.artifact_id in";
  const std::vector<Id> affected = draft.affected_by(items);
  std::vector<Problem> faults;
  for (const Lock& found : locks_of(sql.query_in(statement, std::vector<Value>(affected.begin(), affected.end())))) {
    if (found.owner_id != caller.id) {
      const bool is_seen = caller.access.allows(Right::read, found.path);
      faults.push_back({is_seen ? found.path.text() : "/", "locked", held(found, caller, "what this commit changes")});
    } else if (!draft.with_id(found.artifact).exists) {
      remove_lock(sql, found.artifact);
    }
  }
  return faults;
}

}  // namespace samovar::store
