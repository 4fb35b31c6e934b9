#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/caller.h"

/// Reads what audit.h writes.
namespace samovar::store {

/// Orders the trail.
struct Moment {
  std::int64_t microsecond = forever;
  std::int64_t writer = 0;
};

struct AuditEntry {
  Moment moment;
  std::string user;
  std::string address;
  std::string action;
  std::string subject;
  Revision revision = 0;
  std::string detail;
};

struct AuditFilter {
  std::optional<std::string> user;
  std::optional<std::string> action;  ///< `user` also stands for `user.add` and the rest of its family.
  std::optional<meta::Path> path;     ///< What was done at or below it.
  std::int64_t since = 0;             ///< Microseconds.
  Moment before;
  std::int64_t limit = 0;
};

/// Newest first. Takes `admin` on the filter's path, or on the root.
std::vector<AuditEntry> read_audit(Repository& repository, const Caller& caller, const AuditFilter& filter);

}  // namespace samovar::store
