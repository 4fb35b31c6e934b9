#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/value/key_index.h"

namespace samovar::engine {
namespace {

struct Item {
  std::string name;
  std::string subject;
  int direction = 1;
  int distance = 0;

  void declare(meta::Form& form) {
    form.text(name, {"aggregate", "Name", meta::Role::new_field, meta::Code{"aggregate_name"}});
    form.text(subject, {"subject", "Subject", meta::Role::field});
    form.choice(direction, {"type", "LEAD looks ahead, and LAG back"}, {{"LEAD", 1}, {"LAG", -1}});
    form.integer(distance, {"valuefield", "By how many rows", meta::Code{"aggregate_value_field"}});
  }
};

struct Settings {
  std::vector<ListedField> group;
  std::vector<Item> items;

  void declare(meta::Form& form) {
    form.list(group, {"group/field", "Fields that make a group", meta::Code{"group_"}});
    form.list(items, {"fields/field", "New fields", meta::Code{"aggregate_"}});
  }
};

class AnalyticQuery final : public StreamStep {
 public:
  AnalyticQuery(const Settings& settings, StepContext& context)
      : keys_(keys_of(columns_of(settings.group, context.input()), context.input(), context.value_options())),
        window_(context.input()) {
    for (const Item& item : settings.items) {
      const std::size_t column = context.input().require(item.subject);
      const std::int64_t offset = std::int64_t{item.direction} * item.distance;
      looks_.emplace_back(column, offset);
      std::size_t& reach = offset < 0 ? behind_ : ahead_;
      reach = std::max<std::size_t>(reach, std::abs(offset));
      Field field = context.input()[column];
      field.name = item.name;
      context.output().add(std::move(field));
    }
  }

  void run(Streams& streams) override {
    KeyRuns key_runs;
    std::int64_t last_group = 0;
    while (const auto batch = streams.read()) {
      for (const std::uint32_t run : key_runs.next(keys_(*batch))) groups_.push_back(last_group + run);
      last_group = groups_.back();
      window_.append(*batch, 0, batch->rows);
      // Waiting for as many new rows as are carried over keeps the work linear.
      if (window_.rows() >= written_ + ahead_ + std::max<std::size_t>(written_ + ahead_, 1)) {
        write_until(window_.rows() - ahead_, streams);
      }
    }
    write_until(window_.rows(), streams);
  }

 private:
  void write_until(std::size_t end, Streams& streams) {
    const Batch window = window_.finish();
    Batch result = window.slice(written_, end);
    Selection rows(result.rows);
    for (const auto& [column, offset] : looks_) {
      for (std::size_t row = written_; row < end; ++row) {
        // Before the first row, this wraps round to past the last.
        const std::size_t other = row + static_cast<std::size_t>(offset);
        rows[row - written_] = other < window.rows && groups_[other] == groups_[row] ? other : no_row;
      }
      result.add(window[column].take(rows));
    }
    streams.write(std::move(result));

    written_ = std::min(end, behind_);
    window_.append(window, end - written_, window.rows);
    groups_.erase(groups_.begin(), groups_.begin() + static_cast<std::ptrdiff_t>(end - written_));
  }

  KeyEncoder keys_;
  std::vector<std::pair<std::size_t, std::int64_t>> looks_;  ///< A column, and how many rows on.
  std::size_t behind_ = 0;
  std::size_t ahead_ = 0;

  BatchBuilder window_;
  std::vector<std::int64_t> groups_;
  std::size_t written_ = 0;  ///< So many of the window's first rows are there only to be looked back at.
};

const StepRegistration<AnalyticQuery, Settings> registration({
    .id = "AnalyticQuery",
    .label = "Analytic query",
    .category = "Statistics",
    .summary = "Adds a field's value from so many rows before or after, within a run of neighbouring rows with one "
               "key.",
});

}  // namespace
}  // namespace samovar::engine
