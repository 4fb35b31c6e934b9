#include "engine/text/removal.h"

#include <utf8proc.h>

#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

void append_only(bool digits, std::string_view text, std::string& out) {
  while (!text.empty()) {
    const char32_t character = take_character(text);
    const bool digit = utf8proc_category(static_cast<utf8proc_int32_t>(character)) == UTF8PROC_CATEGORY_ND;
    if (digit == digits) append_character(character, out);
  }
}

}  // namespace

void append_digits(std::string_view text, std::string& out) { append_only(true, text, out); }

void append_without_digits(std::string_view text, std::string& out) { append_only(false, text, out); }

}  // namespace samovar::engine
