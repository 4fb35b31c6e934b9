#include "engine/runtime/step.h"
#include "engine/steps/grouping/aggregate.h"

namespace samovar::engine {
namespace {

struct Item {
  std::string subject;
  std::string name;
  Aggregation how = Aggregation::first;

  void declare(meta::Form& form) {
    form.text(subject, {"name", "Subject", meta::Role::field});
    form.text(name, {"rename", "Name", meta::Role::new_field});
    form.choice(how, {"type", "Type"},
                {{"SUM", Aggregation::sum},
                 {"AVERAGE", Aggregation::average},
                 {"COUNT", Aggregation::count_values},
                 {"MIN", Aggregation::minimum},
                 {"MAX", Aggregation::maximum},
                 {"FIRST", Aggregation::first},
                 {"LAST", Aggregation::last},
                 {"FIRST INCLUDING NULL", Aggregation::first_or_null},
                 {"LAST INCLUDING NULL", Aggregation::last_or_null},
                 {"NONE(=first value)", Aggregation::first}});
  }
};

struct Settings {
  std::vector<Item> items;

  void declare(meta::Form& form) { form.list(items, {"fields/field", "Aggregates", meta::Code{"field_"}}); }
};

class AggregateRows final : public StreamStep {
 public:
  AggregateRows(const Settings& settings, StepContext& context) {
    const ValueOptions& options = context.value_options();
    context.output() = {};
    for (const Item& item : settings.items) {
      const std::size_t column = context.input().require(item.subject);
      Field field = context.input()[column];
      auto aggregate =
          Aggregate::make({.how = item.how, .subject = field, .options = options, .sums_are_numbers = true});
      aggregate->resize(1);
      if (!picks_a_value(item.how)) {
        if (!is_numeric(field.type)) field = {field.name};
        field.type = Type::number;
        field.length = field.precision = -1;
      }
      if (!item.name.empty()) field.name = item.name;
      const Converter to_field({field.name, aggregate->type()}, {field.name, field.type}, options);
      totals_.push_back({column, std::move(aggregate), to_field});
      context.output().add(std::move(field));
    }
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      const Selection one_group(batch->rows, 0);
      for (const Total& total : totals_) total.aggregate->add(batch->columns[total.column], one_group, nullptr);
    }
    Batch row{1};
    for (const Total& total : totals_) row.columns.push_back(total.to_field(share(total.aggregate->results(0, 1))));
    streams.write(std::move(row));
  }

 private:
  struct Total {
    std::size_t column = 0;
    std::unique_ptr<Aggregate> aggregate;
    Converter to_field;
  };

  std::vector<Total> totals_;
};

const StepRegistration<AggregateRows, Settings> registration({
    .id = "AggregateRows",
    .label = "Aggregate rows",
    .category = "Statistics",
    .summary = "Aggregates all rows into one. Sums, averages and counts are Numbers.",
});

}  // namespace
}  // namespace samovar::engine
