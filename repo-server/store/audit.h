#pragma once

#include <span>
#include <string_view>

#include "repo-server/store/caller.h"
#include "repo-server/store/versions.h"

/// Writes the audit trail. Pass the connection of the act's own transaction, so that both happen or neither does.
namespace samovar::store {

struct Act {
  std::string_view action;   ///< `commit`, or a noun and a verb: `user.add`. docs/rights.md lists them.
  std::string_view subject;  ///< A path, or the name of a user, group or the like.
  std::string_view detail;   ///< Never a secret.
  Revision revision = 0;     ///< That was made or read, if any.
};

/// Empty for whoever runs samovar-server's own commands.
struct Actor {
  std::string_view user;
  std::string_view address;
};

void audit(Connection& sql, const Actor& actor, const Act& act);

inline void audit(Connection& sql, const Caller& caller, const Act& act) {
  audit(sql, Actor{caller.access.user(), caller.address}, act);
}

/// One row, whose subject is the deepest path that holds all the changes. The revision tells the rest.
void audit_commit(Connection& sql, const Caller& caller, Revision revision, std::span<const Version> versions);

/// Anyone can cause these, so only the newest are kept.
void audit_failed_login(Connection& sql, const Actor& actor);

}  // namespace samovar::store
