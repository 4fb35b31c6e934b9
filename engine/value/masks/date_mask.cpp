#include "engine/value/masks/date_mask.h"

#include "engine/value/characters.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

using Item = DateMask::Item;
using Grid = DateMask::Grid;

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

std::vector<Item> items_of(std::string_view pattern) {
  std::vector<Item> items;
  bool quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == '\'' && !take_prefix(rest, "'")) {
      quoted = !quoted;
    } else if (quoted || (next | 0x20) < 'a' || (next | 0x20) > 'z') {
      if (items.empty() || items.back().letter != 0) items.emplace_back();
      items.back().text += next;
    } else {
      Item& item = items.emplace_back(Item{next, 1});
      while (take_prefix(rest, {&next, 1})) ++item.count;
      item.is_number = is_one_of(next, "ML") ? item.count < 3 : is_one_of(next, "yYwWDdFuHkKhmsS");
      if (!is_one_of(next, "GyYMLwWDdFEuaHkKhmsSzZX") || (next == 'X' && item.count > 3)) {
        throw UserError("the date format '{}' has '{}', which means nothing: put text in single quotes", pattern,
                        std::string(item.count, next));
      }
    }
  }
  if (quoted) throw UserError("the date format '{}' has a quotation mark that is not closed", pattern);
  return items;
}

/// Where the grid notes the place of this item, or null if its width varies.
int* place_in(Grid& grid, const Item& item, bool has_fractions) {
  if (item.letter == 'y') return item.count == 4 ? &grid.year : nullptr;
  if (item.letter == 'S') return item.count >= 3 && item.count <= (has_fractions ? 9 : 3) ? &grid.fraction : nullptr;
  if (item.count != 2) return nullptr;
  switch (item.letter) {
    case 'M': return &grid.month;
    case 'd': return &grid.day;
    case 'H': return &grid.hour;
    case 'm': return &grid.minute;
    case 's': return &grid.second;
    default: return nullptr;
  }
}

std::optional<Grid> grid_of(const std::vector<Item>& items, bool has_fractions) {
  Grid grid;
  for (const Item& item : items) {
    const std::string text = item.letter == 0 ? item.text : std::string(item.count, '0');
    if (grid.size + text.size() > Grid::max_size) return std::nullopt;
    if (item.letter != 0) {
      int* place = place_in(grid, item, has_fractions);
      if (place == nullptr || *place != Grid::absent) return std::nullopt;
      *place = static_cast<int>(grid.size);
      if (item.letter == 'S') grid.fraction_digits = item.count;
    }
    for (const char byte : text) {
      grid.zeros[grid.size] = byte;
      grid.margins[grid.size++] = static_cast<char>(item.letter == 0 ? 0x7f : 0x7f - 9);
    }
  }
  return grid;
}

}  // namespace

DateMask::DateMask(std::string_view pattern, const Field& field)
    : items(items_of(pattern)),
      locale(&DateLocale::named(field.locale)),
      zone(field.time_zone),
      lenient(field.lenient_dates),
      has_fractions(field.type == Type::timestamp) {
  grid = grid_of(items, has_fractions);
}

}  // namespace samovar::engine
