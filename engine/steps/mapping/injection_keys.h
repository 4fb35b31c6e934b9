#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace samovar::engine {

/// The path of the setting that Kettle's metadata injection calls `key`, through any list that it is in. Empty for a
/// key that changes no result here, and nothing for one that is not known.
std::optional<std::string> injection_path(std::string_view type, std::string_view key);

}  // namespace samovar::engine
