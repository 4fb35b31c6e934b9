#pragma once

#include "engine/runtime/step.h"

namespace samovar::engine {

/// As StepRegistration, for a type whose shape depends on its settings or hops, so that a function makes it.
template <typename Settings, std::unique_ptr<Step> (*Make)(const Settings&, StepContext&)>
class FactoryRegistration {
 public:
  explicit FactoryRegistration(const meta::NodeType& about) : type_{about} {
    type_.settings = &meta::describe<Settings>;
    type_.read = [](const meta::Element& step, std::vector<meta::SettingProblem>& problems) -> StepType::Maker {
      return std::bind_front(Make, meta::read_settings<Settings>(step, problems));
    };
    register_step(type_);
  }

 private:
  StepType type_;
};

}  // namespace samovar::engine
