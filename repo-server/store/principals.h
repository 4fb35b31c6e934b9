#pragma once

#include <string>
#include <string_view>

#include "repo-server/store/repository.h"

/// Users and groups, which share one set of names. Checks no rights, and throws a Refusal for a name that will not do.
namespace samovar::store {

struct Principal {
  Id id = 0;
  std::string kind;  ///< user or group.
  std::string name;
};

/// An empty `kind` takes either.
Principal find_principal(Connection& sql, std::string_view kind, std::string_view name);

Id insert_principal(Transaction& transaction, std::string_view kind, std::string_view name);

}  // namespace samovar::store
