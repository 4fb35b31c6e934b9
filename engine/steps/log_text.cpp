#include "engine/steps/log_text.h"

namespace samovar::engine {

void LogText::add(const Layout& layout, std::size_t field, const ValueOptions& options) {
  fields_.emplace_back(field, Converter(layout[field], {"", Type::string}, options));
}

std::vector<std::vector<std::string>> LogText::of(const Batch& batch) const {
  std::vector<std::vector<std::string>> rows(batch.rows);
  for (const auto& [field, to_text] : fields_) {
    // Bytes that are no text come out null, and are then shown in hexadecimal.
    std::vector<RowError> ignored;
    const ColumnPtr text = to_text(batch.columns[field], ignored);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      rows[row].push_back(text->is_null(row) ? describe_value(batch[field], row)
                                             : std::string(text->values<std::string_view>()[row]));
    }
  }
  return rows;
}

}  // namespace samovar::engine
