#include <algorithm>
#include <charconv>

#include "engine/jobs/file_sets.h"
#include "engine/value/conversion.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// Wide enough to tell any two Integers apart.
using Quantity = long double;

Quantity number_in(std::string_view text) {
  std::string_view digits = meta::trimmed(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  Quantity value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end()) throw UserError("'{}' is not a number", text);
  return value;
}

/// Commas at the end add no item.
std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items = meta::split(list.substr(0, list.find_last_not_of(',') + 1), ',');
  std::ranges::transform(items, items.begin(), meta::trimmed);
  return items;
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return meta::equal_ignoring_ascii_case(text, word); });
}

/// For numbers, dates, sizes and counts.
struct Comparison {
  enum class Test { equal, different, less, at_most, greater, at_least, between, listed, unlisted };

  void declare(meta::Form& form) {
    form.choice(test, {"successnumbercondition", "Condition on a number or date"},
                {{"equal", Test::equal},
                 {"different", Test::different},
                 {"smaller", Test::less},
                 {"smallequal", Test::at_most},
                 {"greater", Test::greater},
                 {"greaterequal", Test::at_least},
                 {"between", Test::between},
                 {"inlist", Test::listed},
                 {"notinlist", Test::unlisted}});
    form.text(operand, {"comparevalue", "Value, or values between commas"});
    form.text(least, {"minvalue", "Least value"});
    form.text(most, {"maxvalue", "Greatest value"});
  }

  bool holds(Quantity value, const std::function<Quantity(std::string_view)>& read, const EntryContext& context) const {
    if (test == Test::between) {
      const Quantity low = read(context.expand(least));
      const Quantity high = read(context.expand(most));
      if (low > high) throw UserError("the least value, {}, is above the greatest", context.expand(least));
      return low <= value && value <= high;
    }
    const std::string other = context.expand(operand);
    switch (test) {
      case Test::equal: return value == read(other);
      case Test::different: return value != read(other);
      case Test::less: return value < read(other);
      case Test::at_most: return value <= read(other);
      case Test::greater: return value > read(other);
      case Test::at_least: return value >= read(other);
      default:
        return std::ranges::any_of(items_of(other), [&](auto item) { return read(item) == value; }) ==
               (test == Test::listed);
    }
  }

  Test test = Test::equal;
  std::string operand;
  std::string least;
  std::string most;
};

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

struct ValueSettings {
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

bool test_text(const ValueSettings& settings, const std::string& value, const EntryContext& context) {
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

bool evaluate(const ValueSettings& settings, EntryContext& context) {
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

struct MetricsSettings {
  enum class Source { listed, result_files, result_rows };

  struct Item : FileSet {
    void declare(meta::Form& form) {
      form.text(source, {"source_filefolder", "File or folder", meta::Role::file_read});
      form.text(wildcard, {"wildcard", "Wildcard"});
      form.text(option, {"include_subFolders", "Include subfolders (Y or N)"});
    }
  };

  void declare(meta::Form& form) {
    form.choice(source, {"source_files", "Where the files are named"},
                {{"files", Source::listed},
                 {"filenamesresult", Source::result_files},
                 {"previousresult", Source::result_rows}});
    form.list(items, {"fields/field", "Files and folders"});
    form.text(wildcard, {"result_filenames_wildcard", "Wildcard for result files"});
    form.text(fields.source, {"Result_field_file", "Field with the file or folder", meta::Code{"result_field_file"}});
    form.text(fields.wildcard, {"Result_field_wildcard", "Field with the wildcard", meta::Code{"result_field_wild"}});
    form.text(fields.option, {"Result_field_includesubfolders", "Field that says whether to include subfolders",
                              meta::Code{"result_field_includesubfolders"}});
    form.choice(counts, {"evaluation_type", "What to test"}, {{"size", false}, {"count", true}});
    form.choice(unit, {"scale", "Unit of sizes"},
                {{"bytes", 1}, {"kbytes", 1 << 10}, {"mbytes", 1 << 20}, {"gbytes", 1 << 30}});
    comparison.declare(form);
  }

  std::vector<FileSet> sets(const EntryContext& context) const {
    if (source == Source::listed && items.empty()) throw UserError("no file or folder is listed");
    if (source == Source::listed) return file_sets(items, false, {}, context);
    std::vector<FileSet> found;
    for (const std::vector<std::string>& row : context.rows_as_text()) {
      const auto text = [&](const std::string& name) {
        return row[context.result.rows.layout.require(context.expand(name))];
      };
      found.push_back({.source = text(fields.source),
                       .wildcard = fields.wildcard.empty() ? "" : text(fields.wildcard),
                       .option = fields.option.empty() ? "" : text(fields.option)});
    }
    return expanded_sets(std::move(found), context);
  }

  Source source = Source::listed;
  std::vector<Item> items;
  std::string wildcard;
  FileSet fields;
  bool counts = false;
  int unit = 1;
  Comparison comparison;
};

bool measure(const MetricsSettings& settings, EntryContext& context) {
  std::int64_t total = 0;
  const auto add = [&](const FileInfo& file) { total += settings.counts ? 1 : file.size; };
  if (settings.source == MetricsSettings::Source::result_files) {
    const NameFilter filter(context.expand(settings.wildcard));
    for (const ResultFile& each : context.result.files) {
      if (const FileInfo file = find_file(each, context); file.exists && filter(file.name.short_name())) add(file);
    }
  } else {
    Tally tally(context);
    for (const FileSet& set : settings.sets(context)) {
      tally.attempt([&] {
        const FileInfo source = existing_file(set.source, context);
        const bool with_subfolders = is_any_of(set.option, {"Y"});
        std::ranges::for_each(matching_files(source, NameFilter(set.wildcard), with_subfolders, context), add);
      });
    }
    // As in Kettle, a missing source is an error, and yet the comparison picks the hops.
    context.result.errors += tally.failures();
  }
  context.log.detailed("Found {} {}.", total, settings.counts ? "files" : "bytes");
  const auto read = [&](std::string_view text) { return number_in(text) * (settings.counts ? 1 : settings.unit); };
  return settings.comparison.holds(static_cast<Quantity>(total), read, context);
}

const EntryRegistration<ValueSettings, evaluate> value_type({
    .id = "SIMPLE_EVAL",
    .label = "Simple evaluation",
    .category = "Conditions",
    .summary = "Tests a variable, or a field of the first result row, as a string, number, date or boolean.",
});
const EntryRegistration<MetricsSettings, measure> metrics_type({
    .id = "EVAL_FILES_METRICS",
    .label = "Evaluate files metrics",
    .category = "Conditions",
    .summary = "Tests the number or the total size of files.",
});

}  // namespace
}  // namespace samovar::engine
