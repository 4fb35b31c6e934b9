#include "engine/text/escapes.h"

#include <charconv>
#include <optional>

#include <libxml/HTMLparser.h>

#include "engine/value/characters.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
enum class Markup { xml, html };

bool is_high_surrogate(char32_t unit) { return unit >= 0xd800 && unit < 0xdc00; }
bool is_low_surrogate(char32_t unit) { return unit >= 0xdc00 && unit < 0xe000; }
char32_t joined(char32_t high, char32_t low) { return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00); }

std::optional<char32_t> number_of(Text digits, int base) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc{} && end == digits.end() ? std::optional<char32_t>(number) : std::nullopt;
}

/// libxml2's table has the names of HTML 4 and of XML. Only XML names the apostrophe, and it names only ASCII.
bool is_named_in(Markup markup, const htmlEntityDesc* entity) {
  return entity != nullptr && (markup == Markup::xml ? entity->value < 0x80 : entity->value != '\'');
}

void append_escaped(Text text, Markup markup, std::string& out) {
  while (!text.empty()) {
    const char32_t character = take_character(text);
    const htmlEntityDesc* entity = character > '>' && character < 0x80 ? nullptr : htmlEntityValueLookup(character);
    if (is_named_in(markup, entity)) {
      out.append("&").append(entity->name).append(";");
    } else if (character >= 0x80) {
      out += fmt::format("&#{};", static_cast<std::uint32_t>(character));
    } else {
      out += static_cast<char>(character);
    }
  }
}

/// Removes `&name;` or `&#number;` from the front of `text`.
std::optional<char32_t> take_entity(Text& text, Markup markup) {
  constexpr std::size_t longest = 16;
  const std::size_t end = text.starts_with('&') ? text.substr(0, longest).find(';') : Text::npos;
  if (end == Text::npos) return std::nullopt;
  Text name = text.substr(1, end - 1);
  std::optional<char32_t> character;
  if (take_prefix(name, "#")) {
    const bool is_hex = take_prefix_in_any_case(name, "x");
    character = number_of(name, is_hex ? 16 : 10);
  } else if (const auto* entity = htmlEntityLookup(BAD_CAST std::string(name).c_str()); is_named_in(markup, entity)) {
    character = entity->value;
  }
  if (character) text.remove_prefix(end + 1);
  return character;
}

void append_unescaped(Text text, Markup markup, std::string& out) {
  while (!text.empty()) {
    Text rest = text;
    std::optional<char32_t> character = take_entity(rest, markup);
    // Kettle writes a character beyond U+FFFF as two entities.
    if (character && is_high_surrogate(*character)) {
      const auto low = take_entity(rest, markup);
      character = low && is_low_surrogate(*low) ? std::optional(joined(*character, *low)) : std::nullopt;
    }
    if (character && *character <= 0x10ffff && !is_low_surrogate(*character)) {
      append_character(*character, out);
      text = rest;
    } else {
      out += text.front();
      text.remove_prefix(1);
    }
  }
}

void append_replacing(Text text, Text from, Text to, std::string& out) {
  for (std::size_t found = text.find(from); found != Text::npos; found = text.find(from)) {
    out.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  out += text;
}

void append_hex(char32_t unit, int digits, std::string& out) {
  while (digits-- > 0) out += "0123456789ABCDEF"[unit >> 4 * digits & 15];
}

char32_t take_hex(Text& hex, std::size_t width) {
  const Text digits = hex.substr(0, (hex.size() - 1) % width + 1);
  hex.remove_prefix(digits.size());
  const auto unit = number_of(digits, 16);
  if (!unit) throw UserError("the text is not hexadecimal");
  return *unit;
}

}  // namespace

void append_escaped_xml(Text text, std::string& out) { append_escaped(text, Markup::xml, out); }
void append_escaped_html(Text text, std::string& out) { append_escaped(text, Markup::html, out); }
void append_unescaped_xml(Text text, std::string& out) { append_unescaped(text, Markup::xml, out); }
void append_unescaped_html(Text text, std::string& out) { append_unescaped(text, Markup::html, out); }

void append_cdata(Text text, std::string& out) {
  append_replacing(text, "]]>", "]]]]><![CDATA[>", out.append("<![CDATA["));
  out += "]]>";
}

void append_escaped_sql(Text text, std::string& out) { append_replacing(text, "'", "''", out); }

void append_latin1_as_hex(Text text, std::string& out) {
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character > 0xff) throw UserError("a character of the text does not fit one byte");
    append_hex(character, 2, out);
  }
}

void append_hex_as_latin1(Text hex, std::string& out) {
  while (!hex.empty()) append_character(take_hex(hex, 2), out);
}

void append_utf16_as_hex(Text text, std::string& out) {
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character > 0xffff) append_hex(0xd800 + ((character - 0x10000) >> 10), 4, out);
    append_hex(character > 0xffff ? 0xdc00 + (character & 0x3ff) : character, 4, out);
  }
}

void append_hex_as_utf16(Text hex, std::string& out) {
  while (!hex.empty()) {
    const char32_t unit = take_hex(hex, 4);
    const char32_t low = is_high_surrogate(unit) && !hex.empty() ? take_hex(hex, 4) : 0;
    if (is_low_surrogate(unit) || is_high_surrogate(unit) != is_low_surrogate(low)) {
      throw UserError("the digits are not UTF-16");
    }
    append_character(low == 0 ? unit : joined(unit, low), out);
  }
}

}  // namespace samovar::engine
