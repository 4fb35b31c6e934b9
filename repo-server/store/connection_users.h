#pragma once

#include "repo-server/store/binder.h"

namespace samovar::store {

/// What a commit that changes `items` would leave without its shared connection: documents, environments, and the
/// releases that environments follow. Names nothing that the caller cannot read.
std::vector<Problem> find_lost_connections(Connection& sql, const auth::Access& access, Draft& draft, Binder& binder,
                                           std::span<const Draft::Item* const> items);

}  // namespace samovar::store
