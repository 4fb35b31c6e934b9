#pragma once

#include <span>
#include <string>
#include <vector>

#include "repo-server/store/caller.h"

/// Groups of users. Changing them takes `admin` on the root. Functions throw a Refusal or Forbidden.
namespace samovar::store {

struct Group {
  std::string name;
  std::vector<std::string> members;
};

/// By name. For anyone but an admin of the root, the groups that they are in.
std::vector<Group> list_groups(Repository& repository, const Caller& caller);

Group add_group(Repository& repository, const Caller& caller, std::string_view name,
                std::span<const std::string> members);
Group change_members(Repository& repository, const Caller& caller, std::string_view name,
                     std::span<const std::string> joining, std::span<const std::string> leaving);
/// Its grants go with it.
void remove_group(Repository& repository, const Caller& caller, std::string_view name);

}  // namespace samovar::store
