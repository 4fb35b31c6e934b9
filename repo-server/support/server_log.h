#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <variant>

namespace samovar {

using LogField = std::pair<std::string_view, std::variant<std::string_view, std::int64_t>>;

/// Writes one JSON object to standard error, with the time. Empty texts are left out. Thread-safe.
void log_event(std::string_view event, std::initializer_list<LogField> fields);

}  // namespace samovar
