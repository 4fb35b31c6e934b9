#include "engine/runtime/registry.h"

#include <mutex>

#include "engine/runtime/step.h"
#include "meta/text.h"

namespace samovar::engine {

Registry& Registry::instance() {
  static Registry registry;
  return registry;
}

void Registry::add(meta::Kind document, const meta::NodeType& type) {
  const std::unique_lock lock(mutex_);
  types_[{document, meta::name_key(type.id)}] = &type;
}

const meta::NodeType* Registry::find(meta::Kind document, std::string_view id) const {
  const std::shared_lock lock(mutex_);
  const auto found = types_.find({document, meta::name_key(id)});
  return found != types_.end() ? found->second : nullptr;
}

std::vector<const meta::NodeType*> Registry::all(meta::Kind document) const {
  const std::shared_lock lock(mutex_);
  std::vector<const meta::NodeType*> found;
  for (const auto& [key, type] : types_) {
    if (key.first == document) found.push_back(type);
  }
  return found;
}

void register_step(const StepType& type) { Registry::instance().add(meta::Kind::transformation, type); }

}  // namespace samovar::engine
