#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/caller.h"
#include "repo-server/store/principals.h"

/// Rights of users and groups on directories. Functions throw a Refusal or Forbidden.
namespace samovar::store {

struct Granted {
  Principal to;
  meta::Path directory;
  auth::Rights rights;
};

struct GrantFilter {
  meta::Path path;
  bool recursive = false;          ///< Those below the path too, beside those that hold at it.
  std::optional<std::string> who;  ///< A group, or a user with their groups.
};

/// By directory, then name. Where the caller is no admin, only the grants that they have themselves.
std::vector<Granted> list_grants(Repository& repository, const Caller& caller, const GrantFilter& filter);

enum class Granting { give, take };

/// Takes `admin` on the directory. Leaves other rights as they are.
void change_grant(Repository& repository, const Caller& caller, Granting granting, std::string_view who,
                  const meta::Path& directory, auth::Rights rights);

}  // namespace samovar::store
