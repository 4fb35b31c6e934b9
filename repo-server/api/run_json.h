#pragma once

#include "repo-server/runs/queue.h"
#include "repo-server/support/json_reader.h"
#include "repo-server/support/json_writer.h"

namespace samovar::api {

/// The API's `RunRequest`, `Run` and `RunInput`.
runs::Request run_request_of(const JsonObject& body);
Json as_run(const runs::Run& run);
Json as_input(const runs::Input& input);

}  // namespace samovar::api
