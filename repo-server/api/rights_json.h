#pragma once

#include <string>
#include <vector>

#include "auth/rights.h"
#include "repo-server/store/refusal.h"

/// The API's `Rights`.
namespace samovar::api {

inline std::vector<auth::Right> listed(auth::Rights rights) {
  std::vector<auth::Right> list;
  for (const auth::Right right : auth::all_rights) {
    if (rights.has(right)) list.push_back(right);
  }
  return list;
}

inline auth::Rights rights_named(const std::vector<std::string>& names) {
  auth::Rights rights;
  for (const std::string& name : names) {
    const std::optional<auth::Right> right = auth::right_named(name);
    if (!right) {
      throw store::Refusal(store::Reason::bad_request,
                           "'{:.80}' is not a right; they are read, write, run, secrets and admin", name);
    }
    rights.add(*right);
  }
  return rights;
}

}  // namespace samovar::api
