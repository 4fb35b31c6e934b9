#include "engine/text/letter_case.h"

#include <algorithm>

#include <utf8proc.h>

#include "engine/modules/module.h"
#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

void append_in_case(std::string_view text, bool upper, std::string& out) {
  if (std::ranges::any_of(text, [](char byte) { return (byte & 0x80) != 0; })) {
    static auto* const with_icu =
        module_function<decltype(samovar_append_in_case)>("locales", "samovar_append_in_case");
    return with_icu(text, upper, out);
  }
  const char first = upper ? 'a' : 'A';
  const auto start = std::ssize(out);
  out += text;
  std::transform(out.begin() + start, out.end(), out.begin() + start,
                 [&](char byte) { return static_cast<char>(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte); });
}

}  // namespace

void append_upper_case(std::string_view text, std::string& out) { append_in_case(text, true, out); }

void append_lower_case(std::string_view text, std::string& out) { append_in_case(text, false, out); }

void append_capitalised(std::string_view text, std::string& out) {
  bool in_word = false;
  while (!text.empty()) {
    const auto character = static_cast<utf8proc_int32_t>(take_character(text));
    append_character(in_word ? utf8proc_tolower(character) : utf8proc_toupper(character), out);
    // The letters and the accents that combine with them come first among the categories, and then the digits.
    const utf8proc_category_t category = utf8proc_category(character);
    in_word = character == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
  }
}

}  // namespace samovar::engine
