#include "engine/steps/condition.h"

#include <algorithm>
#include <optional>
#include <set>

#include "engine/value/java_text.h"
#include "engine/value/ordering.h"
#include "engine/value/regex.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Mask = Condition::Mask;
using Errors = std::vector<RowError>;
using Test = std::function<Mask(const Batch&, Errors&)>;
using Text = std::string_view;

enum class Function {
  equal,
  unequal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  is_null,
  is_not_null,
  always,
  regexp,
  like,
  in_list,
  contains,
  starts_with,
  ends_with,
};

constexpr auto functions = std::to_array<meta::Choice<Function>>({
    {"=", Function::equal},
    {"<>", Function::unequal},
    {"<", Function::less},
    {"<=", Function::less_or_equal},
    {">", Function::greater},
    {">=", Function::greater_or_equal},
    {"IS NULL", Function::is_null},
    {"IS NOT NULL", Function::is_not_null},
    {"TRUE", Function::always},
    {"REGEXP", Function::regexp},
    {"LIKE", Function::like},
    {"IN LIST", Function::in_list},
    {"CONTAINS", Function::contains},
    {"STARTS WITH", Function::starts_with},
    {"ENDS WITH", Function::ends_with},
});

enum class Operator { none, either, both, either_not, both_not, one_of };

constexpr auto operators = std::to_array<meta::Choice<Operator>>({
    {"-", Operator::none},
    {"OR", Operator::either},
    {"AND", Operator::both},
    {"NOT", Operator::none},
    {"OR NOT", Operator::either_not},
    {"AND NOT", Operator::both_not},
    {"XOR", Operator::one_of},
});

/// The first choice if the tag is empty.
template <typename Choices>
auto chosen(const meta::Element& element, Text tag, const Choices& choices) {
  const Text code = meta::trimmed(element.text_at(tag));
  for (const auto& choice : choices) {
    if (code.empty() || meta::equal_ignoring_ascii_case(code, choice.code)) return choice.value;
  }
  throw UserError("the condition has the unknown {} '{}'", tag, code);
}

/// One side of a comparison: a field, or a constant, which is a column of one value.
struct Operand {
  Field field;
  std::function<ColumnPtr(const Batch&, Errors&)> values;
  ColumnPtr constant;

  static Operand of_field(const Layout& layout, Text name) {
    const std::size_t index = layout.require(name);
    return {layout[index], [index](const Batch& batch, Errors& /*errors*/) { return batch.columns[index]; }};
  }

  static Operand of_constant(Field field, const ColumnPtr& value) {
    return {std::move(field), [value](const Batch& /*batch*/, Errors& /*errors*/) { return value; }, value};
  }

  template <typename Convert>
  Operand converted(const Field& to, const Convert& convert) const {
    if (!constant) {
      return {to, [convert, inner = values](const Batch& batch, Errors& errors) {
                return convert(inner(batch, errors), errors);
              }};
    }
    Errors errors;
    const ColumnPtr value = convert(constant, errors);
    if (!errors.empty()) throw UserError("in the condition on '{}', {}", to.name, errors.front().message);
    return of_constant(to, value);
  }

  Operand as(const Field& to, const ValueOptions& options) const {
    return to.type == field.type ? *this : converted(to, Converter(field, to, options));
  }

  /// The text functions see numbers and dates without their masks.
  Operand as_text(const ValueOptions& options) const {
    const Field text{field.name, Type::string};
    if (field.type == Type::integer || field.type == Type::number) {
      return converted(text, [](const ColumnPtr& column, Errors& /*errors*/) { return java_text(*column); });
    }
    const Field date{.type = Type::date, .mask = "yyyy/MM/dd HH:mm:ss.SSS"};
    return converted(text, Converter::to_text(field.type == Type::date ? date : field, options));
  }
};

/// A constant is saved in a fixed format, whatever its mask. If it is not null, it beats a field.
Operand right_operand(const meta::Element& condition, const Layout& layout) {
  const meta::Element* value = condition.find("value");
  const Text text = condition.text_at("value/text");
  if (value == nullptr || text.empty() || value->flag_at("isnull")) {
    if (const Text name = condition.text_at("rightvalue"); !name.empty()) return Operand::of_field(layout, name);
    return Operand::of_constant({.type = Type::string}, share(Column::of_nulls(Type::string, 1)));
  }
  Field field{.name = std::string(condition.text_at("leftvalue")), .type = chosen(*value, "type", type_choices)};
  if (field.type == Type::none) field.type = Type::string;
  const ColumnPtr constant =
      parse_constant(field.type == Type::string ? text : meta::trimmed(text), field, ValueOptions{});
  field.mask = value->text_at("mask");
  return Operand::of_constant(std::move(field), constant);
}

Test comparison(Function function, const Operand& left_side, const Operand& right_side, const ValueOptions& options) {
  const Field field = comparison_field(left_side.field, right_side.field);
  const bool if_less =
      function == Function::unequal || function == Function::less || function == Function::less_or_equal;
  const bool if_equal =
      function == Function::equal || function == Function::less_or_equal || function == Function::greater_or_equal;
  const bool if_greater =
      function == Function::unequal || function == Function::greater || function == Function::greater_or_equal;
  // Null is below every value, and yet not less than any.
  const bool null_fails = function == Function::less || function == Function::less_or_equal;

  return [=, left = left_side.as(field, options), right = right_side.as(field, options), order = ValueOrder(field)](
             const Batch& batch, Errors& errors) {
    const ColumnPtr lefts = left.values(batch, errors);
    const ColumnPtr rights = right.values(batch, errors);
    const Mask left_nulls = null_mask(*lefts, options);
    const Mask right_nulls = null_mask(*rights, options);
    const std::size_t stride = right.constant ? 0 : 1;
    const std::array<bool, 3> outcomes{if_less, if_equal, if_greater};
    Mask mask(batch.rows);
    lefts->visit([&]<typename Value>(std::span<const Value> values) {
      const std::span<const Value> others = rights->values<Value>();
      for (std::size_t row = 0; row < values.size(); ++row) {
        const std::size_t other = row * stride;
        const std::weak_ordering result = (left_nulls[row] | right_nulls[other]) != 0
                                              ? right_nulls[other] <=> left_nulls[row]
                                              : order(values[row], others[other]);
        mask[row] = outcomes[std::is_gteq(result) + std::is_gt(result)] && !(null_fails && left_nulls[row] != 0);
      }
    });
    return mask;
  };
}

std::set<std::string, std::less<>> list_items(Text list) {
  std::set<std::string, std::less<>> items;
  std::string item;
  char previous = 0;
  for (const char letter : list) {
    if (letter == ';' && previous != '\\') {
      items.insert(std::exchange(item, {}));
    } else if (letter != '\\') {
      item += letter;
    }
    previous = letter;
  }
  if (!item.empty()) items.insert(item);
  return items;
}

std::string like_as_regex(Text pattern) {
  std::string regex;
  for (const char letter : pattern) regex += letter == '%' ? ".*" : std::string(1, letter == '?' ? '.' : letter);
  return regex;
}

std::function<bool(Text)> text_matcher(Function function, Text pattern) {
  switch (function) {
    case Function::regexp:
    case Function::like:
      return [regex = Regex(function == Function::like ? like_as_regex(pattern) : pattern)](Text text) {
        return regex.matches(text);
      };
    case Function::in_list: return [items = list_items(pattern)](Text text) { return items.contains(text); };
    case Function::contains: return [pattern](Text text) { return text.find(pattern) != Text::npos; };
    case Function::starts_with: return [pattern](Text text) { return text.starts_with(pattern); };
    default: return [pattern](Text text) { return text.ends_with(pattern); };
  }
}

/// False where either side is null.
Test text_test(Function function, const Operand& left_side, const Operand& right_side, const ValueOptions& options) {
  const Operand right = right_side.as_text(options);
  const auto fixed = right.constant ? text_matcher(function, right.constant->values<Text>().front()) : nullptr;
  return [=, left = left_side.as_text(options)](const Batch& batch, Errors& errors) {
    const ColumnPtr lefts = left.values(batch, errors);
    const ColumnPtr rights = right.values(batch, errors);
    const Mask left_nulls = null_mask(*lefts, options);
    const auto texts = lefts->values<Text>();
    const auto patterns = rights->values<Text>();
    std::function<bool(Text)> varying;
    Text compiled;
    Mask mask(batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (left_nulls[row] != 0 || rights->is_null(fixed ? 0 : row)) continue;
      try {
        if (!fixed && (!varying || patterns[row] != compiled)) {
          varying = text_matcher(function, patterns[row]);
          compiled = patterns[row];
        }
        mask[row] = static_cast<std::uint8_t>((fixed ? fixed : varying)(texts[row]));
      } catch (const UserError& error) {
        errors.push_back({row, left.field.name, error.what()});
      }
    }
    return mask;
  };
}

Test negated(Test test) {
  return [inner = std::move(test)](const Batch& batch, Errors& errors) {
    Mask mask = inner(batch, errors);
    for (std::uint8_t& truth : mask) truth ^= 1;
    return mask;
  };
}

Test single_test(const meta::Element& condition, const Layout& layout, const ValueOptions& options) {
  const Function function = chosen(condition, "function", functions);
  const Text name = condition.text_at("leftvalue");
  if (function == Function::always || name.empty()) {
    return [truth = function == Function::always](const Batch& batch, Errors& /*errors*/) {
      return Mask(batch.rows, truth);
    };
  }
  const Operand left = Operand::of_field(layout, name);
  if (function == Function::is_null || function == Function::is_not_null) {
    const Test is_null = [=](const Batch& batch, Errors& errors) {
      return null_mask(*left.values(batch, errors), options);
    };
    return function == Function::is_null ? is_null : negated(is_null);
  }
  const Operand right = right_operand(condition, layout);
  return function < Function::is_null ? comparison(function, left, right, options)
                                      : text_test(function, left, right, options);
}

Test joined(std::vector<std::pair<Operator, Condition>> parts) {
  return [all = std::move(parts)](const Batch& batch, Errors& errors) {
    Mask mask = all.front().second(batch, errors);
    for (const auto& [how, part] : std::span(all).subspan(1)) {
      if (how == Operator::none) continue;
      const bool is_or = how == Operator::either || how == Operator::either_not;
      const std::uint8_t flip = how == Operator::either_not || how == Operator::both_not ? 1 : 0;
      Errors part_errors;
      const Mask next = part(batch, part_errors);
      for (RowError& error : part_errors) {
        if (how == Operator::one_of || (mask[error.row] != 0) != is_or) errors.push_back(std::move(error));
      }
      for (std::size_t row = 0; row < mask.size(); ++row) {
        const std::uint8_t truth = next[row] ^ flip;
        mask[row] = how == Operator::one_of ? mask[row] ^ truth : (is_or ? mask[row] | truth : mask[row] & truth);
      }
    }
    return mask;
  };
}

}  // namespace

Condition::Condition(const meta::Element& condition, const Layout& layout, const ValueOptions& options) {
  std::vector<std::pair<Operator, Condition>> parts;
  for (const meta::Element* part : condition.find_all("conditions/condition")) {
    parts.emplace_back(chosen(*part, "operator", operators), Condition(*part, layout, options));
  }
  test_ = parts.empty() ? single_test(condition, layout, options) : joined(std::move(parts));
  if (condition.flag_at("negated")) test_ = negated(std::move(test_));
}

}  // namespace samovar::engine
