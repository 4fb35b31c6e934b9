#pragma once

#include <map>
#include <shared_mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "meta/node_type.h"

namespace samovar::engine {

/// Every type of step and job entry that this process can run. Thread-safe.
class Registry : public meta::NodeTypes {
 public:
  static Registry& instance();

  /// `type` must last as long as the process. It is a StepType for a transformation, and an EntryType for a job.
  void add(meta::Kind document, const meta::NodeType& type);

  const meta::NodeType* find(meta::Kind document, std::string_view id) const override;
  /// In the order of their ids.
  std::vector<const meta::NodeType*> all(meta::Kind document) const;

 private:
  mutable std::shared_mutex mutex_;
  std::map<std::pair<meta::Kind, std::string>, const meta::NodeType*> types_;
};

}  // namespace samovar::engine
