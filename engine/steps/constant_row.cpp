#include "engine/steps/constant_row.h"

#include "engine/runtime/step.h"

namespace samovar::engine {

void ConstantRow::add(const Field& field, std::string_view text, bool is_empty_string, const ValueOptions& options) {
  if (field.type == Type::none && !is_empty_string) throw CannotStart("field '{}' has no type", field.name);
  try {
    values_.push_back(text.empty() && !is_empty_string ? share(Column::of_nulls(field.type, 1))
                                                       : parse_constant(is_empty_string ? "" : text, field, options));
  } catch (const UserError& error) {
    throw CannotStart("{}", error.what());
  }
}

void ConstantRow::append_to(Batch& batch) const {
  for (const ColumnPtr& value : values_) batch.add(value->repeat(0, batch.rows));
}

}  // namespace samovar::engine
