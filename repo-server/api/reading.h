#pragma once

#include "repo-server/api/router.h"
#include "repo-server/store/run_files.h"

/// What the routes that read the tree have in common.
namespace samovar::api {

/// By the parameters `path` and `revision`.
meta::Path path_of(const Call& call);
store::Snapshot snapshot_of(const Call& call);

void reply_with_entries(Call& call, const store::Caller& caller, std::optional<store::Revision> revision);
void reply_with_file(Call& call, const store::Snapshot::File& file);
Json as_release(const store::RunStart& start);

}  // namespace samovar::api
