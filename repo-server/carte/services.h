#pragma once

#include <atomic>
#include <map>
#include <span>
#include <string>

#include "repo-server/api/router.h"
#include "repo-server/runs/queue.h"

namespace samovar::carte {

/// A request whose sender is known.
struct Call {
  /// Empty if it is absent.
  std::string parameter(const std::string& name) const { return parameters.contains(name) ? parameters.at(name) : ""; }
  void reply(std::string_view xml, int status = 200) const;
  void reply_ok(std::string_view message = "", std::string_view id = "") const;

  api::Exchange& exchange;
  runs::Queue& queue;
  const std::atomic<bool>& is_stopping;
  store::Caller caller;
  std::map<std::string, std::string> parameters;  ///< From the query and a form.
  meta::Kind kind = meta::Kind::job;              ///< That the service is about.
};

struct Service {
  std::string_view name;
  meta::Kind kind;
  void (*handle)(const Call&);
  bool only_reads = false;
};

std::span<const Service> services();

/// What a run that is registered and not yet started waits with.
constexpr std::string_view registered = "registered through Carte's protocol, and not started";

/// A UUID with the run's number in it.
std::string id_of(runs::RunId run);
/// `Waiting`, `Finished (with errors)` and so on.
std::string_view state_of(const runs::Run& run);
/// With the lines of the log after the first `from`.
std::string run_status(const runs::Details& run, std::string_view id, std::string_view log, std::int64_t from);
std::string server_status(const std::vector<runs::Run>& runs);
std::string web_result(std::string_view result, std::string_view message, std::string_view id = "");

}  // namespace samovar::carte
