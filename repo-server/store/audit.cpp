#include "repo-server/store/audit.h"

#include <algorithm>
#include <chrono>
#include <random>

#include "meta/text.h"

namespace samovar::store {
namespace {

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

}  // namespace samovar::store
