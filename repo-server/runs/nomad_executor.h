#pragma once

#include "repo-server/runs/executor.h"

namespace samovar::runs {

struct NomadSettings {
  std::string url;
  std::string token;  ///< Nomad's own, if it has access control.
  std::string driver;
  std::string program;  ///< Where `samovar` is on Nomad's clients.
  std::string worker_url;
  std::string constraints;  ///< `ATTRIBUTE=VALUE`, with commas between.
  std::int64_t megahertz = 0;
};

/// Submits each worker as a batch job that Nomad never restarts. Throws UserError for a malformed constraint.
std::unique_ptr<Executor> make_nomad_executor(NomadSettings settings);

}  // namespace samovar::runs
