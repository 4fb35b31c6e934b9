#include "engine/steps/text/record_scanner.h"

#include <algorithm>

namespace samovar::engine {
namespace {

/// Drops each `prefix` that stands before one of `marks`.
std::string_view without_prefixes(std::string_view text, std::string_view prefix,
                                  std::initializer_list<std::string_view> marks, Column& keeper) {
  if (prefix.empty() || text.find(prefix) == std::string_view::npos) return text;
  char* const plain = keeper.allocate(text.size());
  std::size_t size = 0;
  for (std::size_t at = 0; (at = text.find(prefix)) != std::string_view::npos;) {
    const std::string_view after = text.substr(at + prefix.size());
    const auto* mark =
        std::ranges::find_if(marks, [&](std::string_view candidate) { return after.starts_with(candidate); });
    const bool is_dropped = mark != marks.end();
    size += text.copy(plain + size, is_dropped ? at : at + prefix.size());
    if (is_dropped) size += mark->copy(plain + size, mark->size());
    text = after.substr(is_dropped ? mark->size() : 0);
  }
  return {plain, size + text.copy(plain + size, text.size())};
}

}  // namespace

Dialect Dialect::of(std::string separator, std::string enclosure, std::string escape) {
  if (enclosure == separator) enclosure.clear();
  if (escape == enclosure || escape == separator) escape.clear();
  return {std::move(separator), std::move(enclosure), std::move(escape)};
}

std::string_view Dialect::unmarked(std::string_view value, Column& keeper) const {
  if (!enclosure.empty() && value.starts_with(enclosure)) {
    std::string_view inner = value.substr(enclosure.size());
    inner = inner.substr(0, inner.find_last_not_of(" \t") + 1);
    // Otherwise, as in `"Big" Joe`, the mark is part of the text.
    if (inner.ends_with(enclosure)) {
      inner.remove_suffix(enclosure.size());
      const bool is_escaped = !escape.empty() && inner.find(escape + enclosure) != std::string_view::npos;
      if (!is_escaped) inner = without_prefixes(inner, enclosure, {enclosure}, keeper);
      return without_prefixes(inner, escape, {enclosure, escape}, keeper);
    }
  }
  return without_prefixes(value, escape, {separator}, keeper);
}

}  // namespace samovar::engine
