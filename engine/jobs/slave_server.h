#pragma once

#include <string>

#include "engine/jobs/entry.h"

namespace samovar::engine {

/// Whether an entry has a Carte or a Samovar server run what it calls.
struct SlaveSettings {
  void declare(meta::Form& form);

  /// Posts the callee with its parameters and variables, and relays its log. `previous` goes on as it is.
  Result run(const Scope& callee, Result previous, const Log& log, EntryContext& context) const;

  std::string name;
  bool waits = true;
  bool passes_on_stop = false;
};

}  // namespace samovar::engine
