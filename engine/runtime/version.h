#pragma once

#include <string_view>

namespace samovar::engine {

/// The Kettle whose files, options and results Samovar follows.
inline constexpr std::string_view kettle_version = "8.1.0.0";

std::string_view samovar_version();

}  // namespace samovar::engine
