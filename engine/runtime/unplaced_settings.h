#pragma once

#include <string_view>
#include <vector>

#include "meta/settings.h"

namespace samovar::engine {

/// The group of attributes that keeps the settings of a type which was not known when its database repository was read.
constexpr std::string_view unknown_type_group = "Kettle repository, unknown type";

/// For a step or entry of a type that is known now. It must not run with defaults in place of those settings.
inline void refuse_unplaced_settings(const meta::Element& node, std::vector<meta::SettingProblem>& problems) {
  for (const meta::Element* group : node.find_all("attributes/group")) {
    if (group->text_at("name") != unknown_type_group) continue;
    problems.push_back({group->line,
                        "it was imported before Samovar had its type, and its settings are only in this group of "
                        "attributes: import the repository again, or set them and remove the group"});
  }
}

}  // namespace samovar::engine
