#pragma once

#include "repo-server/store/verify.h"

namespace samovar::store {

/// Checks that revisions, versions and places fit together, and that every id in any table names a row that exists.
void verify_tree(Connection& sql, const FaultSink& report);

}  // namespace samovar::store
