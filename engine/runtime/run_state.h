#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "engine/runtime/exchange.h"
#include "engine/runtime/plan.h"

namespace samovar::engine {

/// What all steps of one run of a transformation share.
struct RunState {
  RunState(Session& owner, const TransformationCall& request)
      : session(owner),
        call(request),
        plan(call.document, call.variables),
        value_options(ValueOptions::from_variables([&](std::string_view name) { return call.variables.get(name); })),
        exchange(4 * session.tuning().batch_rows) {}

  /// Stops every step without finishing it, so that no partial output takes the place of good output.
  void give_up() {
    given_up = true;
    exchange.stop();
  }

  Session& session;
  const TransformationCall& call;
  const Plan plan;
  const ValueOptions value_options;
  bool only_checking = false;

  /// For each hop, once the step that it leaves has been made.
  std::vector<const Layout*> hop_layouts{plan.hops.size()};
  Exchange exchange;
  std::atomic<bool> given_up = false;
  std::atomic<bool> sources_stopped = false;

  std::mutex mutex;  ///< Guards the rest.
  Result result;
  std::set<std::string> result_files;
  std::map<std::string, std::shared_ptr<void>> shared;
};

}  // namespace samovar::engine
