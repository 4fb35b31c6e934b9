#include "repo-server/store/audit.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <random>

#include <fmt/core.h>

#include "meta/text.h"

namespace samovar::store {
namespace {

constexpr std::int64_t kept_failed_logins = 10'000;

/// Never the same twice in one process.
std::int64_t next_microsecond() {
  static std::mutex mutex;
  static std::int64_t last = 0;
  const auto now = std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
  const std::lock_guard lock(mutex);
  return last = std::max<std::int64_t>(last + 1, now.time_since_epoch().count());
}

}  // namespace

void audit(Connection& sql, const Actor& actor, const Act& act) {
  static const std::int64_t writer = std::random_device()();
  const std::string key = act.subject.starts_with('/') ? meta::name_key(act.subject) : "";
  sql.query(
      "insert into sv_audit (microsecond, writer, actor, address, action, subject, subject_key, revision, detail) "
      "values (?,?,?,?,?,?,?,?,?)",
      {next_microsecond(), writer, actor.user, actor.address, act.action, act.subject,
       key.empty() ? nullptr : Value(Bytes{key}), act.revision == 0 ? nullptr : Value(act.revision), act.detail});
}

void audit_commit(Connection& sql, const Caller& caller, Revision revision, std::span<const Version> versions) {
  meta::Path top(versions.front().path);
  const auto include = [&](const meta::Path& path) {
    while (!path.is_within(top)) top = top.parent();
  };
  std::map<std::string_view, int> counts;
  for (const Version& version : versions) {
    ++counts[version.action];
    include(meta::Path(version.path));
    if (!version.moved_from.empty()) include(meta::Path(version.moved_from));
  }
  std::string detail;
  for (const auto& [action, count] : counts)
    detail += fmt::format("{}{} {}", detail.empty() ? "" : ", ", count, action);
  audit(sql, caller, {"commit", top.text(), detail, revision});
}

void audit_failed_login(Connection& sql, const Actor& actor) {
  constexpr std::string_view action = "login.failed";
  audit(sql, actor, {action, actor.user});
  for (const Row& newest_dropped :
       sql.query("select microsecond from sv_audit where action = ? order by microsecond desc limit 1 offset ?",
                 {action, kept_failed_logins})) {
    sql.query("delete from sv_audit where action = ? and microsecond <= ?", {action, newest_dropped.integer(0)});
  }
}

}  // namespace samovar::store
