#include <algorithm>

#include "engine/entries/conditions/evaluation.h"
#include "engine/value/conversion.h"
#include "engine/value/regex.h"

namespace samovar::engine::evaluation {
namespace {

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return meta::equal_ignoring_ascii_case(text, word); });
}

using TextTest = bool (*)(std::string_view value, std::string_view other);

bool equals(std::string_view value, std::string_view other) { return value == other; }
bool holds_text(std::string_view value, std::string_view other) { return value.find(other) != std::string_view::npos; }
bool starts(std::string_view value, std::string_view other) { return value.starts_with(other); }
bool ends(std::string_view value, std::string_view other) { return value.ends_with(other); }
bool matches(std::string_view value, std::string_view other) { return Regex(other).matches(value); }
bool is_listed(std::string_view value, std::string_view list) { return std::ranges::count(items_of(list), value) > 0; }
template <TextTest Test>
bool negated(std::string_view value, std::string_view other) {
  return !Test(value, other);
}

constexpr auto text_tests = std::to_array<meta::Choice<TextTest>>({
    {"equal", equals},
    {"different", negated<equals>},
    {"contains", holds_text},
    {"notcontains", negated<holds_text>},
    {"startswith", starts},
    {"notstatwith", negated<starts>},
    {"endswith", ends},
    {"notendwith", negated<ends>},
    {"regexp", matches},
    {"inlist", is_listed},
    {"notinlist", negated<is_listed>},
});

struct Settings {
  void declare(meta::Form& form) {
    form.choice(is_variable, {"valuetype", "What to test"}, {{"field", false}, {"variable", true}});
    form.text(field, {"fieldname", "Field of the first result row"});
    form.text(variable, {"variablename", "Variable"});
    form.flag(only_if_set, {"successwhenvarset", "Only test whether the variable is set"});
    form.choice(
        type, {"fieldtype", "Compare as"},
        {{"string", Type::string}, {"number", Type::number}, {"datetime", Type::date}, {"boolean", Type::boolean}});
    form.text(mask, {"mask", "Format of dates"});
    form.choice(text_test, {"successcondition", "Condition on a string"}, text_tests);
    comparison.declare(form);
    form.choice(wanted_truth, {"successbooleancondition", "Condition on a boolean"},
                {{"true", true}, {"false", false}});
  }

  bool is_variable = false;
  std::string field;
  std::string variable;
  bool only_if_set = false;
  Type type = Type::string;
  std::string mask = "M/d/yy h:mm a";
  TextTest text_test = equals;
  Comparison comparison;
  bool wanted_truth = true;
};

std::string first_row_text(std::string_view field, const EntryContext& context) {
  const ResultRows& rows = context.result.rows;
  if (rows.batches.empty()) throw UserError("there is no result row to take the field '{}' from", field);
  const std::size_t column = rows.layout.require(field);
  const auto options = ValueOptions::from_variables([&](auto name) { return context.variables().get(name); });
  const ColumnPtr text =
      Converter::to_text(rows.layout[column], options)(rows.batches.front().slice(0, 1).columns[column]);
  return std::string(text->values<std::string_view>().front());
}

/// `X`, `${X}` and `%%X%%` all name X.
std::string_view bare_name(std::string_view variable) {
  if (variable.starts_with("${") && variable.ends_with('}')) return variable.substr(2, variable.size() - 3);
  if (variable.starts_with("%%") && variable.ends_with("%%")) return variable.substr(2, variable.size() - 4);
  return variable;
}

bool test_text(const Settings& settings, const std::string& value, const EntryContext& context) {
  if (settings.type == Type::number) return settings.comparison.holds(number_in(value), number_in, context);
  if (settings.type == Type::date) {
    const Field field{.name = "date", .type = Type::date, .mask = context.expand(settings.mask), .lenient_dates = true};
    const auto date_in = [&](std::string_view text) {
      const ColumnPtr date = parse_constant(text, field, {});
      if (date->is_null(0)) throw UserError("a date to compare is empty");
      return static_cast<Quantity>(date->values<std::int64_t>().front());
    };
    return settings.comparison.holds(date_in(value), date_in, context);
  }
  if (settings.type == Type::string) return settings.text_test(value, context.expand(settings.comparison.operand));
  if (value.empty()) throw UserError("the value is empty, and so neither true nor false");
  return is_any_of(value, {"Y", "yes", "true", "1"}) == settings.wanted_truth;
}

bool evaluate(const Settings& settings, EntryContext& context) {
  if (!settings.is_variable) {
    return test_text(settings, first_row_text(context.expand(settings.field), context), context);
  }
  const std::string& variable = settings.variable;
  if (variable.empty()) throw UserError("no variable is named");
  if (settings.only_if_set) return context.variables().get(bare_name(meta::trimmed(variable))).has_value();
  const bool is_bare = variable.find_first_of("}]") == std::string::npos && variable.find("%%") == std::string::npos;
  const std::string written = is_bare ? fmt::format("${{{}}}", variable) : variable;
  const std::string value = context.expand(written);
  // A variable that is not set equals the empty string, though in all other tests it stays as written.
  const bool asks_if_empty = settings.type == Type::string && settings.text_test == equals &&
                             context.expand(settings.comparison.operand).empty();
  return (asks_if_empty && value == written) || test_text(settings, value, context);
}

const EntryRegistration<Settings, evaluate> registration({
    .id = "SIMPLE_EVAL",
    .label = "Simple evaluation",
    .category = "Conditions",
    .summary = "Tests a variable, or a field of the first result row, as a string, number, date or boolean.",
});

}  // namespace
}  // namespace samovar::engine::evaluation
