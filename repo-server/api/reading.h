#pragma once

#include "repo-server/api/router.h"
#include "repo-server/store/run_files.h"

/// The replies that a user's routes and a worker's have in common.
namespace samovar::api {

void reply_with_entries(Call& call, const store::Snapshot& snapshot);
void reply_with_file(Call& call, const store::Snapshot::File& file);
Json as_release(const store::RunStart& start);

}  // namespace samovar::api
