#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/runtime/step_context.h"
#include "engine/value/batch.h"
#include "meta/error.h"

/// The functions of the Calculator step. A function is compiled, for the fields that it is given, into a kernel that
/// works on whole columns.
namespace samovar::engine::calculator {

/// One use of a function.
struct Call {
  std::vector<Field> operands;  ///< A, B and C, as far as the function has them.
  Field result;
  const StepContext& context;
  bool file_must_exist = false;
};

struct Kernel {
  /// The step converts each operand to its type here, and the result from `gives` to the type that the user wants.
  std::vector<Type> takes;
  Type gives = Type::none;
  /// Called from several threads at once. A row that fails is null and adds to `errors`.
  std::function<ColumnPtr(const Batch& operands, std::vector<RowError>& errors)> run;
  /// Whether a number or a Boolean that is taken as a String is as Java writes it, and not what its mask makes of it.
  bool ignores_masks = false;
};

struct Function {
  std::string_view code;
  int operands = 1;
  Type default_type = Type::none;  ///< For a result whose type is not stated; none means the type of A.
  /// Throws UserError if the operands have types that the function cannot take.
  Kernel (*compile)(const Call& call) = nullptr;
  int optional_operands = 0;
};

std::span<const Function> arithmetic_functions();
std::span<const Function> rounding_functions();
std::span<const Function> date_functions();
std::span<const Function> text_functions();
std::span<const Function> file_functions();

template <Type Of>
using Stored = std::tuple_element_t<static_cast<std::size_t>(Of),
                                    std::tuple<std::string_view, double, std::string_view, std::int64_t, std::uint8_t,
                                               std::int64_t, Decimal, std::string_view, Timestamp>>;

/// Null wherever an operand is.
Column null_like(const Batch& operands, Type type);

/// The message for a row that fails, with its operands.
std::string describe_failure(const UserError& error, const Batch& operands, std::size_t row);

/// Calls `work(row)` for each row of `result` that is not null. If that throws a UserError, the row fails.
template <typename Work>
void for_each_value(Column& result, const Batch& operands, std::vector<RowError>& errors, const Work& work) {
  const std::span nulls = result.nulls();
  for (std::size_t row = 0; row < nulls.size(); ++row) {
    try {
      if (nulls[row] == 0) work(row);
    } catch (const UserError& error) {
      nulls[row] = 1;
      errors.push_back({row, "", describe_failure(error, operands, row)});
    }
  }
}

template <Type... Types, std::size_t... Indexes>
auto values_of(const Batch& operands, std::index_sequence<Indexes...> /*indexes*/) {
  return std::tuple{operands[Indexes].values<Stored<Types>>()...};
}

/// A kernel that gives null for a null operand, and otherwise what `compute` returns for the operands' values. For a
/// String or a Binary, `compute` instead appends to a last argument, a `std::string&`.
template <Type Gives, Type... Takes, typename Compute>
Kernel each_row(Compute compute) {
  const auto run = [compute](const Batch& operands, std::vector<RowError>& errors) {
    Column result = null_like(operands, Gives);
    const std::span results = result.values<Stored<Gives>>();
    const auto columns = values_of<Takes...>(operands, std::make_index_sequence<sizeof...(Takes)>());
    std::string text;
    for_each_value(result, operands, errors, [&](std::size_t row) {
      if constexpr (Gives == Type::string || Gives == Type::binary) {
        text.clear();
        std::apply([&](const auto&... values) { compute(values[row]..., text); }, columns);
        results[row] = result.keep(text);
      } else {
        results[row] = std::apply([&](const auto&... values) { return compute(values[row]...); }, columns);
      }
    });
    return share(std::move(result));
  };
  return {{Takes...}, Gives, run};
}

/// The same kernel, but giving 0 or false where it gave null.
Kernel with_zero_for_null(Kernel kernel);

}  // namespace samovar::engine::calculator
