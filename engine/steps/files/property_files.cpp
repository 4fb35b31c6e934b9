#include "engine/steps/files/property_files.h"

#include <algorithm>

#include "engine/value/characters.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

enum class Part { comment, key, value };

void append_escaped(std::string_view text, Part part, std::string& out) {
  for (bool is_first = true; !text.empty(); is_first = false) {
    const std::uint32_t code = take_character(text);
    const char letter = code < 0x80 ? static_cast<char>(code) : '?';
    if (code > 0xFFFF) {
      out += fmt::format("\\u{:04X}\\u{:04X}", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    } else if (const std::size_t control = std::string_view("\t\n\r\f").find(letter); control < 4) {
      out += {'\\', "tnrf"[control]};
    } else if (code < ' ' || code > '~') {
      out += fmt::format("\\u{:04X}", code);
    } else {
      const bool is_special = letter == ' ' ? part == Part::key || is_first
                                            : std::string_view("\\=:#!").find(letter) != std::string_view::npos;
      if (is_special && part != Part::comment) out += '\\';
      out += letter;
    }
  }
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  take_prefix(text, "\r");
  take_prefix(text, "\n");
  return line;
}

}  // namespace

PropertyList::PropertyList(std::vector<meta::Property> properties) {
  for (meta::Property& property : properties) set(std::move(property));
}

void PropertyList::set(meta::Property property) {
  const auto [place, is_new] = places_.emplace(property.key, properties_.size());
  (is_new ? properties_.emplace_back() : properties_[place->second]) = std::move(property);
}

std::string PropertyList::file_text(std::string_view comment) const {
  std::string text;
  while (!comment.empty()) {
    append_escaped(take_line(comment), Part::comment, text += '#');
    text += '\n';
  }
  for (const meta::Property& property : properties_) {
    append_escaped(property.key, Part::key, text);
    append_escaped(property.value, Part::value, text += '=');
    text += '\n';
  }
  return text;
}

std::vector<IniSection> parse_ini(std::string_view text, std::string_view name) {
  std::vector<IniSection> sections{{"?"}};
  std::map<std::string_view, std::size_t> places;
  std::size_t current = 0;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = meta::trimmed(take_line(text));
    if (line.empty() || line.starts_with(';') || line.starts_with('#')) continue;
    if (line.starts_with('[')) {
      if (!line.ends_with(']')) throw UserError("{}, line {}: the heading does not end with ']'", name, number);
      const std::string_view heading = meta::trimmed(line.substr(1, line.size() - 2));
      current = places.emplace(heading, sections.size()).first->second;
      if (current == sections.size()) sections.push_back({std::string(heading)});
      continue;
    }
    const std::string_view key = line.substr(0, line.find_first_of("=:"));
    const std::string_view value = line.substr(std::min(key.size() + 1, line.size()));
    sections[current].properties.set({std::string(meta::trimmed(key)), std::string(meta::trimmed(value)), {}, number});
  }
  return sections;
}

}  // namespace samovar::engine
