#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/value/conversion.h"
#include "engine/value/packed_rows.h"

namespace samovar::engine {

/// Turns rows into the lines of a delimited or fixed-width file, in UTF-8. Thread-safe once its fields are added.
class LineFormat {
 public:
  struct Style {
    std::string separator;
    std::string enclosure;
    std::string line_end;
    bool encloses_strings = false;
    bool encloses_string_names = false;
    bool encloses_when_needed = false;
    bool ignores_masks = false;
  };

  LineFormat(Style style, ValueOptions options);

  /// The next value of a line is column `column`, written as `field` says.
  void add(std::size_t column, const Field& field, std::string name, std::string null_text, bool pads_nulls);

  std::string header() const;
  PackedRows lines(const Batch& batch) const;
  /// The first field of `batch` whose text holds `part`.
  std::optional<std::string> field_holding(const Batch& batch, std::string_view part) const;

 private:
  struct Item {
    std::size_t column = 0;
    std::string name;
    Converter to_text;
    std::string null_text;
    int length = -1;  ///< Strings are cut or padded to it.
    bool is_string = false;
    bool pads_nulls = false;
  };

  ColumnPtr text_of(const Item& item, const Batch& batch) const;
  bool needs_enclosure(std::string_view value) const;
  /// Needs room for twice the value and two enclosures.
  char* write(std::string_view value, bool enclose, char* at) const;
  char* write_enclosed(std::string_view value, char* at) const;

  Style style_;
  ValueOptions options_;
  bool encloses_any_;
  bool encloses_line_breaks_;
  std::array<char, 4> may_need_enclosure_;
  std::vector<Item> items_;
};

}  // namespace samovar::engine
