#pragma once

#include "repo-server/api/json_reader.h"
#include "repo-server/api/json_writer.h"
#include "repo-server/runs/queue.h"

namespace samovar::api {

/// The API's `RunRequest`, `Run` and `RunInput`.
runs::Request run_request_of(const JsonObject& body);
Json as_run(const runs::Run& run);
Json as_input(const runs::Input& input);

}  // namespace samovar::api
