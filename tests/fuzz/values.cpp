// Text as the values of a column whose type is to be guessed, as an INI file, and as entities or hexadecimal digits.
#include "engine/design/value_guess.h"
#include "engine/steps/files/property_files.h"
#include "engine/text/escapes.h"
#include "meta/error.h"
#include "meta/text.h"

namespace {

using namespace samovar;
using namespace samovar::engine;

void guess_column(std::string_view text) { guess_type(meta::split(text, '\n'), text.size() % 2 == 0, {}); }

void read_ini(std::string_view text) { parse_ini(text, "input"); }

template <void (*append)(std::string_view, std::string&)>
void unescape(std::string_view text) {
  std::string plain;
  append(text, plain);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  if (samovar::meta::find_invalid_utf8(input)) return -1;
  for (const auto read : {guess_column, read_ini, unescape<append_unescaped_xml>, unescape<append_unescaped_html>,
                          unescape<append_hex_as_latin1>, unescape<append_hex_as_utf16>}) {
    try {
      read(input);
    } catch (const samovar::UserError&) {
      continue;
    }
  }
  return 0;
}
