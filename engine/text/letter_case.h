#pragma once

#include <string>
#include <string_view>

namespace samovar::engine {

/// Unicode's full mappings, as in Java: `ß` becomes `SS`. Text beyond ASCII loads ICU.
void append_upper_case(std::string_view text, std::string& out);
void append_lower_case(std::string_view text, std::string& out);

/// A capital at the start of each run of letters, digits and underscores, and small letters elsewhere.
void append_capitalised(std::string_view text, std::string& out);

/// What the ICU module exports.
extern "C" void samovar_append_in_case(std::string_view text, bool upper, std::string& out);

}  // namespace samovar::engine
