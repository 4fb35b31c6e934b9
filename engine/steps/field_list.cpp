#include "engine/steps/field_list.h"

#include <algorithm>

namespace samovar::engine {

Columns columns_of(std::span<const ListedField> fields, const Layout& layout) {
  Columns columns;
  for (const ListedField& field : fields) columns.push_back(layout.require(field.name));
  return columns;
}

Columns columns_or_all(std::span<const ListedField> fields, const Layout& layout) {
  return fields.empty() ? columns_but({}, layout) : columns_of(fields, layout);
}

Columns columns_but(const Columns& left_out, const Layout& layout) {
  Columns columns;
  for (std::size_t column = 0; column < layout.size(); ++column) {
    if (std::ranges::find(left_out, column) == left_out.end()) columns.push_back(column);
  }
  return columns;
}

Layout only(const Columns& columns, const Layout& layout) {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const std::size_t column : columns) fields.push_back(layout[column]);
  return Layout(std::move(fields));
}

Batch only(const Columns& columns, const Batch& batch) {
  Batch chosen{batch.rows};
  for (const std::size_t column : columns) chosen.columns.push_back(batch.columns[column]);
  return chosen;
}

KeyEncoder keys_of(const Columns& columns, const Layout& layout, const ValueOptions& options) {
  KeyEncoder keys(options);
  for (const std::size_t column : columns) keys.add(column, layout[column]);
  return keys;
}

Converter converter_to(Type type, const Field& field, const ValueOptions& options) {
  Field converted = field;
  converted.type = type;
  return {field, converted, options};
}

std::size_t require_string(const Layout& layout, std::string_view name) {
  const std::size_t column = layout.require(name);
  if (layout[column].type == Type::string) return column;
  throw MissingField("the field '{}' is of the type {}, and must be a String", name, name_of(layout[column].type));
}

}  // namespace samovar::engine
