#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/value/type.h"
#include "meta/error.h"

namespace samovar::engine {

enum class Trim : std::uint8_t { none, left, right, both };

inline constexpr auto trim_choices = std::to_array<meta::Choice<Trim>>(
    {{"none", Trim::none}, {"left", Trim::left}, {"right", Trim::right}, {"both", Trim::both}});

/// A column's name and type, and how its values become text and back. All of it travels downstream with the rows.
struct Field {
  std::string name;
  Type type = Type::none;
  int length = -1;
  int precision = -1;
  std::string mask;
  std::string decimal_symbol;
  std::string grouping_symbol;
  std::string currency_symbol;
  std::string encoding;
  std::string locale;
  std::string time_zone;
  Trim trim = Trim::none;
  bool lenient_dates = false;
  bool lenient_numbers = false;
  bool ignores_case = false;  ///< In comparisons.
  bool descending = false;    ///< The rows were last sorted by it from high to low.
  bool lazy = false;          ///< Written as it was read, where its column has a spelling for the row.
};

/// A step names a field that its rows do not have.
class MissingField : public UserError {
 public:
  using UserError::UserError;
};

/// The fields of a stream of rows, in order.
class Layout {
 public:
  Layout() = default;
  /// Takes the fields as they are, repeated names too.
  explicit Layout(std::vector<Field> fields) : fields_(std::move(fields)) {}

  /// Appends a field and returns its index. A name that is taken becomes `name_1`, `name_2` and so on.
  std::size_t add(Field field);

  /// The first field with this name in any letter case.
  std::optional<std::size_t> find(std::string_view name) const;
  /// The same, but throws a MissingField that lists the fields there are.
  std::size_t require(std::string_view name) const;

  std::size_t size() const { return fields_.size(); }
  bool empty() const { return fields_.empty(); }
  const Field& operator[](std::size_t index) const { return fields_[index]; }
  Field& operator[](std::size_t index) { return fields_[index]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

}  // namespace samovar::engine
