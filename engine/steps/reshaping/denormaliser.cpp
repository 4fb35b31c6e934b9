#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/runtime/variables.h"
#include "engine/steps/field_list.h"
#include "engine/steps/grouping/aggregate.h"
#include "engine/steps/matching_text.h"
#include "engine/steps/setting_values.h"
#include "engine/value/value_index.h"

namespace samovar::engine {
namespace {

struct Pivot {
  std::string name;
  std::string key;
  std::string value_field;
  Type type = Type::none;
  int length = -1;
  int precision = -1;
  std::string format;
  std::string decimal;
  std::string group;
  Aggregation how = Aggregation::last_or_null;

  void declare(meta::Form& form) {
    form.text(name, {"target_name", "Name", meta::Role::new_field});
    form.text(key, {"key_value", "Key of the rows that fill it"});
    form.text(value_field, {"field_name", "Field with the value", meta::Role::field});
    form.ignored({"target_currency_symbol", "Currency symbol"});
    form.ignored({"target_null_string", "Text for null"});
    form.choice(type, {"target_type", "Type"}, type_choices);
    form.integer(length, {"target_length", "Length"});
    form.integer(precision, {"target_precision", "Precision"});
    form.text(format, {"target_format", "Format in which a date is read"});
    form.text(decimal, {"target_decimal_symbol", "Decimal symbol with which a number is read"});
    form.text(group, {"target_grouping_symbol", "Grouping symbol with which a number is read"});
    form.choice(how, {"target_aggregation_type", "What to make of several values; with -, the last"},
                {{"-", Aggregation::last_or_null},
                 {"SUM", Aggregation::sum},
                 {"AVERAGE", Aggregation::average},
                 {"MIN", Aggregation::minimum},
                 {"MAX", Aggregation::maximum},
                 {"COUNT_ALL", Aggregation::count_rows},
                 {"CONCAT_COMMA", Aggregation::join}});
  }

  /// What the values are converted to.
  Field as_read(Field source) const {
    if (how == Aggregation::count_rows || type == Type::none) return source;
    source.type = type;
    if (!format.empty() && (type == Type::date || type == Type::timestamp)) source.mask = format;
    if (!decimal.empty()) source.decimal_symbol = decimal;
    if (!group.empty()) source.grouping_symbol = group;
    return source;
  }
};

struct Settings {
  std::string key_field;
  std::vector<ListedField> group;
  std::vector<Pivot> pivots;

  void declare(meta::Form& form) {
    form.text(key_field, {"key_field", "Field with the key", meta::Role::field});
    form.list(group, {"group/field", "Fields that make a group", meta::Code{"group_"}});
    form.list(pivots, {"fields/field", "New fields"});
  }
};

class Denormaliser final : public StreamStep {
 public:
  Denormaliser(const Settings& settings, StepContext& context)
      : key_column_(context.input().require(settings.key_field)),
        key_text_(context.input()[key_column_], context.value_options()),
        keys_({.type = Type::string}, {}),
        group_keys_(keys_of(columns_of(settings.group, context.input()), context.input(), context.value_options())),
        null_is_zero_(context.variables().is_on("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO")) {
    const Layout& input = context.input();
    const ValueOptions& options = context.value_options();
    Columns used{key_column_};
    for (const Pivot& pivot : settings.pivots) used.push_back(input.require(pivot.value_field));
    kept_ = columns_but(used, input);
    context.output() = only(kept_, input);

    for (const Pivot& pivot : settings.pivots) {
      const std::size_t column = input.require(pivot.value_field);
      const Field read = pivot.as_read(input[column]);
      auto aggregate = Aggregate::make({pivot.how, options.new_field(pivot.name, read.type), ",", options, false,
                                        context.variables().is_on("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED")});
      const Field result = options.new_field(pivot.name, aggregate->type());
      const Field field = options.new_field(pivot.name, pivot.type == Type::none ? result.type : pivot.type,
                                            pivot.length, pivot.precision);
      const std::string key = context.expand(pivot.key);
      targets_.push_back({column, key.empty() ? no_row : keys_.add(one_text(key)).front(),
                          Converter(input[column], read, options), std::move(aggregate),
                          Converter(result, field, options)});
      context.output().add(field);
    }
  }

  void run(Streams& streams) override {
    KeyRuns key_runs;
    Batch last_row;
    while (const auto batch = streams.read()) {
      const Selection groups = key_runs.next(group_keys_(*batch));
      add(*batch, groups);
      if (groups.front() > 0) close(last_row, streams);
      Selection last_rows;
      for (std::uint32_t row = 0; row + 1 < batch->rows; ++row) {
        if (groups[row] != groups[row + 1]) last_rows.push_back(row);
      }
      const Batch kept = only(kept_, *batch);
      close(kept.take(last_rows), streams);
      last_row = kept.slice(kept.rows - 1, kept.rows);
    }
    close(last_row, streams);
  }

 private:
  struct Target {
    std::size_t column = 0;
    std::uint32_t key = no_row;
    Converter read;
    std::unique_ptr<Aggregate> aggregate;
    Converter to_field;
  };

  void add(const Batch& batch, const Selection& groups) {
    std::vector<Selection> rows_of(keys_.size());
    std::vector<Selection> groups_of(keys_.size());
    const Selection keys = keys_.find(key_text_(batch.columns[key_column_]));
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (keys[row] == no_row) continue;
      rows_of[keys[row]].push_back(row);
      groups_of[keys[row]].push_back(groups[row]);
    }
    for (const Target& target : targets_) {
      target.aggregate->resize(groups.back() + 1);
      if (target.key == no_row || rows_of[target.key].empty()) continue;
      const ColumnPtr values = target.read(share(batch[target.column].take(rows_of[target.key])));
      target.aggregate->add(values, groups_of[target.key], nullptr);
    }
  }

  /// Writes the first groups, of which `rows` has the last rows.
  void close(Batch rows, Streams& streams) {
    if (rows.rows == 0) return;
    for (const Target& target : targets_) {
      Column results = target.aggregate->results(0, rows.rows);
      target.aggregate->forget(rows.rows);
      if (null_is_zero_ && is_numeric(results.type())) std::ranges::fill(results.nulls(), 0);
      rows.columns.push_back(target.to_field(share(std::move(results))));
    }
    streams.write(std::move(rows));
  }

  std::size_t key_column_;
  MatchingText key_text_;
  ValueIndex keys_;
  KeyEncoder group_keys_;
  bool null_is_zero_;
  Columns kept_;
  std::vector<Target> targets_;
};

const StepRegistration<Denormaliser, Settings> registration({
    .id = "Denormaliser",
    .label = "Row denormaliser",
    .category = "Transform",
    .summary = "Turns rows into columns: each run of neighbouring rows becomes one row, with a field for each listed "
               "key.",
});

}  // namespace
}  // namespace samovar::engine
