#include "engine/steps/text/text_fields.h"

#include <algorithm>

#include "engine/value/characters.h"

namespace samovar::engine {

/// The text for null may be in any case, and be followed by spaces. Without one, spaces alone are null.
bool TextField::means_null(std::string_view text) const {
  if (text.empty()) return true;
  if (!settings_.null_text.empty() && !take_prefix_in_any_case(text, settings_.null_text)) return false;
  return text.find_first_not_of(' ') == std::string_view::npos;
}

ColumnPtr TextField::operator()(const ColumnPtr& texts, std::vector<RowError>& errors) const {
  const auto values = texts->values<std::string_view>();
  const auto starts_blank = [](std::string_view text) { return text.starts_with(' '); };
  if (settings_.null_text.empty() && settings_.default_text.empty() && std::ranges::none_of(values, starts_blank)) {
    return convert_(texts, errors);
  }
  Column replaced(Type::string, values.size());
  replaced.hold(texts);
  const std::string_view default_text = replaced.keep(settings_.default_text);
  for (std::size_t row = 0; row < values.size(); ++row) {
    replaced.nulls()[row] = static_cast<std::uint8_t>(texts->is_null(row) && default_text.empty());
    replaced.values<std::string_view>()[row] = means_null(values[row]) ? default_text : values[row];
  }
  ColumnPtr converted = convert_(share(std::move(replaced)), errors);
  if (converted->type() != Type::string) return converted;

  // As in Kettle, a String of spaces is empty rather than null. That counts as null, but is padded when written.
  Column strings(Type::string, values.size());
  strings.hold(converted);
  std::ranges::copy(converted->values<std::string_view>(), strings.values<std::string_view>().begin());
  for (std::size_t row = 0; row < values.size(); ++row) {
    strings.nulls()[row] = static_cast<std::uint8_t>(converted->is_null(row) && !starts_blank(values[row]));
  }
  return share(std::move(strings));
}

ColumnPtr Repeater::operator()(const ColumnPtr& column) {
  Column known(column->type());
  last_ ? known.append(*last_, 0) : known.push_null();
  known.append(*column, 0, column->size());
  Selection rows(column->size());
  std::uint32_t source = 0;
  for (std::uint32_t row = 0; row < rows.size(); ++row) rows[row] = source = column->is_null(row) ? source : row + 1;
  last_ = share(known.repeat(source, 1));
  return share(known.take(rows));
}

}  // namespace samovar::engine
