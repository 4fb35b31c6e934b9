#include <array>

#include <utf8proc.h>

#include "engine/text/letter_case.h"
#include "engine/text/phonetics.h"
#include "engine/value/characters.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

/// The letters of `text`, as A to Z.
std::string plain_letters(std::string_view text) {
  std::string upper;
  append_upper_case(text, upper);
  std::string letters;
  for (const char32_t character : characters_of(upper)) {
    std::array<utf8proc_int32_t, 4> parts{};
    utf8proc_decompose_char(static_cast<utf8proc_int32_t>(character), parts.data(), parts.size(), UTF8PROC_DECOMPOSE,
                            nullptr);
    const utf8proc_category_t category = utf8proc_category(parts[0]);
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_LO) continue;
    if (parts[0] > 'Z') throw UserError("Soundex takes only the letters A to Z, with or without accents");
    letters += static_cast<char>(parts[0]);
  }
  return letters;
}

}  // namespace

void append_soundex(std::string_view text, std::string& out) {
  constexpr std::string_view digits = "01230120022455012623010202";
  const std::string letters = plain_letters(text);
  if (letters.empty()) return;
  std::string code(1, letters.front());
  char last = digits[letters.front() - 'A'];
  for (const char letter : letters) {
    // Unlike a vowel, these two do not keep equal sounds apart.
    if (letter == 'H' || letter == 'W') continue;
    const char digit = digits[letter - 'A'];
    if (digit != last && digit != '0') code += digit;
    last = digit;
  }
  code.resize(4, '0');
  out += code;
}

void append_refined_soundex(std::string_view text, std::string& out) {
  constexpr std::string_view digits = "01360240043788015936020505";
  const std::string letters = plain_letters(text);
  if (letters.empty()) return;
  out += letters.front();
  for (const char letter : letters) {
    if (digits[letter - 'A'] != out.back()) out += digits[letter - 'A'];
  }
}

}  // namespace samovar::engine
