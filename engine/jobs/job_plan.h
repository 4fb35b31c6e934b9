#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/jobs/entry.h"
#include "engine/runtime/call.h"
#include "meta/document.h"

namespace samovar::engine {

/// The entries that a job can reach from its START, with their settings read. Immutable; it points into the document.
struct JobPlan {
  struct Link {
    std::size_t to = 0;
    meta::Hop::When when = meta::Hop::When::always;
  };

  struct Entry {
    const meta::Node* node = nullptr;
    EntryTraits traits;
    EntryType::Action action;
    bool launches_in_parallel = false;
    std::vector<Link> links;  ///< In the order of the file's hops.
  };

  explicit JobPlan(const meta::Document& document);

  /// START is the first. They can run only if there are no problems.
  std::vector<Entry> entries;
  std::vector<Problem> problems;
  std::vector<Problem> differences;
  bool lacks_types = false;
};

}  // namespace samovar::engine
