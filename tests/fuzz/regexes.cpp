// Lines with a pattern in Java's syntax, a replacement and a text: replacing each match works, or gives an error.
#include <cstdlib>

#include "engine/value/regex.h"
#include "meta/error.h"
#include "meta/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using samovar::engine::Regex;
  const std::string_view input(data, size);
  if (samovar::meta::find_invalid_utf8(input)) return -1;
  std::vector<std::string_view> lines = samovar::meta::split(input, '\n');
  lines.resize(3, "a1 b22");
  if (!Regex(Regex::quoted(lines[2])).matches(lines[2])) std::abort();
  const Regex pattern(lines[0], Regex::Extent::any_part);
  std::string replaced;
  Regex::Groups groups;
  for (bool found = pattern.find(lines[2], groups); found; found = pattern.find_next(lines[2], groups))
    pattern.append_replacement(lines[1], groups, replaced);
  Regex(lines[0]).matches(lines[2]);
  return 0;
} catch (const samovar::UserError&) {
  return 0;
}
