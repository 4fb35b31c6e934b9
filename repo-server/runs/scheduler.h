#pragma once

#include <stop_token>

#include "repo-server/runs/queue.h"
#include "repo-server/store/accounts.h"

namespace samovar::runs {

/// Fires the schedules that are due, follows up the runs that have ended, and files alerts. Any number of daemons may
/// call it at once: each change is made under the repository's one lock, from what is read under it.
void advance_schedules(Queue& queue, store::Accounts& accounts, const std::stop_token& stop);

}  // namespace samovar::runs
