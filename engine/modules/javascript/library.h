#pragma once

#include <string_view>

namespace samovar::engine {

/// The files of library/, as the source of one function. It takes `host`, and returns `enter`.
std::string_view script_library();

}  // namespace samovar::engine
