#include "engine/steps/text/record_scanner.h"

namespace samovar::engine {

std::string_view unenclosed(std::string_view value, std::string_view enclosure, Column& keeper) {
  std::string_view inner = value.substr(enclosure.size());
  inner = inner.substr(0, inner.find_last_not_of(" \t") + 1);
  // As in `"Big" Joe`, the mark is then part of the text.
  if (!inner.ends_with(enclosure)) return value;
  inner.remove_suffix(enclosure.size());
  if (inner.find(enclosure) == std::string_view::npos) return inner;

  char* const plain = keeper.allocate(inner.size());
  std::size_t size = 0;
  while (!inner.empty()) {
    const std::size_t mark = inner.find(enclosure);
    const std::size_t kept = mark == std::string_view::npos ? inner.size() : mark + enclosure.size();
    size += inner.copy(plain + size, kept);
    inner.remove_prefix(kept);
    if (inner.starts_with(enclosure)) inner.remove_prefix(enclosure.size());
  }
  return {plain, size};
}

}  // namespace samovar::engine
