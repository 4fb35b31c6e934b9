#pragma once

#include <string_view>

namespace samovar::meta {

/// Whether the text has `${NAME}` or `%%NAME%%`, or the start of one.
inline bool has_variable(std::string_view text) {
  return text.find("${") != std::string_view::npos || text.find("%%") != std::string_view::npos;
}

}  // namespace samovar::meta
