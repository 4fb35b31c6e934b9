#include "engine/steps/transform/calculator/function.h"

#include <algorithm>
#include <cstring>

namespace samovar::engine::calculator {

Column null_like(const Batch& operands, Type type) {
  Column result(type, operands.rows);
  for (const ColumnPtr& operand : operands.columns) {
    const std::span nulls = operand->nulls();
    if (nulls.empty() || std::memchr(nulls.data(), 1, nulls.size()) == nullptr) continue;
    std::ranges::transform(nulls, result.nulls(), result.nulls().begin(), std::bit_or());
  }
  return result;
}

std::string describe_failure(const UserError& error, const Batch& operands, std::size_t row) {
  std::string values;
  for (std::size_t index = 0; index < operands.columns.size(); ++index) {
    values += fmt::format("{}{} is '{}'", index == 0 ? "" : ", ", "ABC"[index], describe_value(operands[index], row));
  }
  return fmt::format("{} ({})", error.what(), values);
}

Kernel with_zero_for_null(Kernel kernel) {
  kernel.run = [run = std::move(kernel.run)](const Batch& operands, std::vector<RowError>& errors) {
    const ColumnPtr given = run(operands, errors);
    Column result(given->type());
    result.append(*given, 0, given->size());
    std::ranges::fill(result.nulls(), 0);
    return share(std::move(result));
  };
  return kernel;
}

}  // namespace samovar::engine::calculator
