#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/runtime/wall_clock.h"
#include "engine/steps/constant_row.h"
#include "engine/steps/one_value.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::vector<ConstantSettings> fields;
  std::string limit;
  bool never_ending = false;
  std::string interval;
  std::string time_field;
  std::string previous_time_field;

  void declare(meta::Form& form) {
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.text(limit, {"limit", "Limit"});
    form.flag(never_ending, {"never_ending", "Never stop generating rows"});
    form.text(interval, {"interval_in_ms", "Interval in milliseconds"});
    form.text(time_field, {"row_time_field", "Field for the row's time", meta::Role::new_field});
    form.text(previous_time_field, {"last_time_field", "Field for the previous row's time", meta::Role::new_field});
  }
};

class RowGenerator final : public StreamStep {
 public:
  RowGenerator(const Settings& settings, StepContext& context) : settings_(settings), context_(context) {
    Layout& output = context.output() = {};
    if (settings.never_ending) {
      if (!settings.time_field.empty()) output.add({settings.time_field, Type::date});
      if (!settings.previous_time_field.empty()) output.add({settings.previous_time_field, Type::date});
      if (!settings.interval.empty()) interval_ = std::chrono::milliseconds(count("interval", settings.interval));
      interval_ = std::min<std::chrono::milliseconds>(interval_, longest_wait);
    } else {
      limit_ = count("limit", settings.limit);
    }
    for (const ConstantSettings& constant : settings.fields) {
      if (constant.name.empty()) continue;
      constants_.add(constant.field(), constant.value, constant.is_empty_string, context.value_options());
      output.add(constant.field());
    }
  }

  void run(Streams& streams) override {
    // A hop into a generator only holds it back until a first row comes.
    if (context_.has_input()) streams.read();
    if (settings_.never_ending) return tick(streams);
    Batch batch;
    for (std::size_t left = limit_; left > 0; left -= batch.rows) {
      if (const std::size_t rows = std::min(left, context_.batch_rows()); rows != batch.rows) {
        batch = {rows};
        constants_.append_to(batch);
      }
      streams.write(batch);
    }
  }

 private:
  std::size_t count(std::string_view what, std::string_view setting) const {
    const std::string text = context_.expand(setting);
    const auto number = meta::parse_integer<std::int64_t>(meta::trimmed(text));
    if (!number || *number < 0) throw CannotStart("the {} '{}' is not a whole number of 0 or more", what, text);
    return *number;
  }

  void tick(Streams& streams) const {
    ColumnPtr previous = share(Column::of_nulls(Type::date, 1));
    for (;; streams.sleep(interval_)) {
      const ColumnPtr now = one_value(Type::date, milliseconds_now());
      Batch row{1};
      if (!settings_.time_field.empty()) row.columns.push_back(now);
      if (!settings_.previous_time_field.empty()) row.columns.push_back(previous);
      constants_.append_to(row);
      streams.write(std::move(row));
      previous = now;
    }
  }

  const Settings& settings_;
  StepContext& context_;
  ConstantRow constants_;
  std::size_t limit_ = 0;
  std::chrono::milliseconds interval_{};
};

const StepRegistration<RowGenerator, Settings> registration({
    .id = "RowGenerator",
    .label = "Generate rows",
    .category = "Input",
    .summary = "Makes a number of equal rows, or one row at every interval.",
});

}  // namespace
}  // namespace samovar::engine
