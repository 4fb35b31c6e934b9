#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "meta/text.h"

namespace samovar::engine {

/// The charset that a MIME type such as `text/plain; charset="UTF-8"` names.
inline std::optional<std::string> charset_in(std::string_view content_type) {
  constexpr std::string_view key = "charset=";
  for (const std::string_view part : meta::split(content_type, ';')) {
    const std::string_view parameter = meta::trimmed(part);
    if (!meta::equal_ignoring_ascii_case(parameter.substr(0, key.size()), key)) continue;
    std::string charset(parameter.substr(key.size()));
    std::erase(charset, '"');
    return charset;
  }
  return std::nullopt;
}

}  // namespace samovar::engine
