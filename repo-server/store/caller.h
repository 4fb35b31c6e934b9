#pragma once

#include <string>

#include "auth/rights.h"
#include "repo-server/store/repository.h"

namespace samovar::store {

/// Who makes a request, as of its start.
struct Caller {
  Id id = 0;
  auth::Access access;
  std::string token_id;
  Revision head = 0;
  std::string address;  ///< The client's, for the audit trail.
};

}  // namespace samovar::store
