#pragma once

#include <string>
#include <string_view>

#include "engine/steps/json/json_document.h"

/// Writing JSON as Kettle spells it. Each function appends to `out`.
namespace samovar::engine::json {

/// In quotes, with `/` escaped too.
void append_string(std::string_view text, std::string& out);
/// Without spaces. A short fraction is written as Java writes a double, unless that would change its value.
void append_value(const Value& value, std::string& out);

}  // namespace samovar::engine::json
