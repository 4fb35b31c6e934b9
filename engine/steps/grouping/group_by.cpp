#include <algorithm>

#include "engine/runtime/row_queue.h"
#include "engine/runtime/session.h"
#include "engine/steps/grouping/groups.h"

namespace samovar::engine {
namespace {

struct Settings : GroupSettings {
  bool keeps_rows = false;
  bool numbers_rows = false;
  std::string number_field;

  void declare(meta::Form& form) {
    GroupSettings::declare(form);
    form.flag(keeps_rows, {"all_rows", "Pass on all rows, each with its group's results"});
    form.flag(numbers_rows, {"add_linenr", "Number the rows of each group"});
    form.text(number_field, {"linenr_fieldname", "Row number field", meta::Role::new_field});
    form.ignored({"directory", "Folder for temporary files"});
    form.ignored({"prefix", "Start of their names"});
    form.ignored({"ignore_aggregate", "Unused by Kettle"});
    form.ignored({"field_ignore", "Unused by Kettle"});
  }
};

class GroupBy final : public StreamStep {
 public:
  GroupBy(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        groups_(settings, settings.keeps_rows ? Groups::Style::beside_rows : Groups::Style::summary, context) {
    if (!settings.keeps_rows) context.output() = {};
    for (const Field& field : groups_.layout()) context.output().add(field);
    if (numbers_rows())
      context.output().add(context.value_options().new_field(settings.number_field, Type::integer, 10, 0));
  }

  void run(Streams& streams) override {
    if (settings_.keeps_rows) {
      pass_rows(streams);
    } else if (!summarise_runs(
                   groups_, [&] { return streams.read(); }, streams) &&
               settings_.always_gives_a_row) {
      streams.write(groups_.result_of_nothing());
    }
  }

 private:
  bool numbers_rows() const {
    return settings_.keeps_rows && settings_.numbers_rows && !settings_.number_field.empty();
  }

  /// The rows of the open group wait, with their running results, until the group's results are known.
  void pass_rows(Streams& streams) {
    Layout waiting_layout = context_.input();
    for (const std::size_t field : groups_.running_fields()) waiting_layout.add(groups_.layout()[field]);
    RowQueue waiting(waiting_layout, context_.session().memory());
    const auto release_waiting = [&](const Batch& results) {
      while (const auto rows = waiting.pop()) streams.write(completed(*rows, results, Selection(rows->rows, 0)));
    };

    KeyRuns key_runs;
    while (auto batch = streams.read()) {
      Selection runs = key_runs.next(groups_.keys()(*batch));
      batch->add(groups_.add(*batch, runs));
      const std::size_t ended_rows = std::ranges::lower_bound(runs, runs.back()) - runs.begin();
      if (runs.back() > 0) {
        const Batch results = groups_.close(runs.back());
        release_waiting(results);
        runs.resize(ended_rows);
        streams.write(completed(batch->slice(0, ended_rows), results, runs));
        last_number_ = 0;
      }
      waiting.push(batch->slice(ended_rows, batch->rows));
    }
    release_waiting(groups_.close(groups_.size()));
  }

  /// `rows` ends in its running results, which take their places among the groups' own.
  Batch completed(const Batch& rows, const Batch& results, const Selection& groups) {
    const std::size_t width = context_.input().size();
    Batch output = rows;
    output.columns.resize(width);
    output.add(results.take(groups));
    std::size_t running = width;
    for (const std::size_t field : groups_.running_fields()) output.columns[width + field] = rows.columns[running++];
    if (!numbers_rows()) return output;

    Column numbers(Type::integer);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      if (groups[row] != (row > 0 ? groups[row - 1] : 0)) last_number_ = 0;
      numbers.push(++last_number_);
    }
    output.add(std::move(numbers));
    return output;
  }

  const Settings& settings_;
  StepContext& context_;
  Groups groups_;
  std::int64_t last_number_ = 0;
};

const StepRegistration<GroupBy, Settings> registration({
    .id = "GroupBy",
    .label = "Group by",
    .category = "Statistics",
    .summary = "Aggregates each run of neighbouring rows with the same key.",
});

}  // namespace
}  // namespace samovar::engine
