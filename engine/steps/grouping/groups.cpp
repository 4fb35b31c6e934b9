#include "engine/steps/grouping/groups.h"

#include <algorithm>

#include "engine/runtime/variables.h"

namespace samovar::engine {
namespace {

Field result_field(const GroupSettings::Result& result, const Field& subject, Field field, Groups::Style style) {
  if (style != Groups::Style::summary) {
    if (!subject.name.empty()) field.mask = subject.mask;
    // A date's mask means nothing to a count of dates.
    if (is_numeric(field.type) && (subject.type == Type::date || subject.type == Type::timestamp)) field.mask.clear();
    if (is_count(result.how)) {
      field.length = 10;
      field.precision = 0;
    }
  } else if (picks_a_value(result.how)) {
    field = subject;
    field.name = result.name;
  } else if (!is_count(result.how)) {
    field.length = subject.length;
    field.precision = subject.precision;
  }
  return field;
}

}  // namespace

void GroupSettings::declare(meta::Form& form) {
  form.list(keys, {"group/field", "Fields that make a group", meta::Code{"group_"}});
  form.list(results, {"fields/field", "Aggregates", meta::Code{"aggregate_"}});
  // Files from before the setting existed gave a row if they counted.
  always_gives_a_row = std::ranges::any_of(results, is_count, &Result::how);
  form.flag(always_gives_a_row, {"give_back_row", "Give a row even if none came"});
}

Groups::Groups(const GroupSettings& settings, Style style, const StepContext& context)
    : keys_(context.value_options()) {
  const Layout& input = context.input();
  const Variables& variables = context.variables();
  for (const GroupSettings::Key& key : settings.keys) {
    const std::size_t column = input.require(key.name);
    keys_.add(column, input[column]);
    if (style == Style::beside_rows) continue;
    const Aggregation how = style == Style::summary ? Aggregation::last_or_null : Aggregation::first_or_null;
    items_.push_back({column, Aggregate::make({how, input[column], "", context.value_options()})});
    layout_.add(input[column]);
  }

  const bool sums_are_numbers = style == Style::hashed_summary &&
                                variables.is_on("KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE");
  for (const GroupSettings::Result& result : settings.results) {
    Item& item = items_.emplace_back();
    item.subject = result.how == Aggregation::count_rows ? input.find(result.subject) : input.require(result.subject);
    const Field subject = item.subject ? input[*item.subject] : Field{};
    item.aggregate = Aggregate::make({result.how, subject, context.expand(result.argument), context.value_options(),
                                      sums_are_numbers, variables.is_on("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"),
                                      &context.session()});
    const Type type = item.aggregate->type();
    item.null_is_zero = is_numeric(type) && variables.is_on("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO");
    const std::size_t field =
        layout_.add(result_field(result, subject, context.value_options().new_field(result.name, type), style));
    if (style == Style::beside_rows && is_running(result.how)) running_fields_.push_back(field);
  }
}

std::size_t Groups::bytes() const {
  std::size_t total = 0;
  for (const Item& item : items_) total += item.aggregate->bytes();
  return total;
}

void Groups::resize(std::size_t groups) {
  size_ = groups;
  for (const Item& item : items_) item.aggregate->resize(groups);
}

Batch Groups::add(const Batch& batch, std::span<const std::uint32_t> groups) {
  resize(std::max<std::size_t>(size_, std::ranges::max(groups) + 1));
  Batch running{batch.rows};
  for (std::size_t field = 0; field < items_.size(); ++field) {
    const Item& item = items_[field];
    const ColumnPtr values = item.subject ? batch.columns[*item.subject] : share(Column(Type::boolean, batch.rows));
    std::optional<Column> so_far;
    if (std::ranges::count(running_fields_, field) > 0) so_far.emplace(item.aggregate->type());
    item.aggregate->add(values, groups, so_far ? &*so_far : nullptr);
    if (so_far) running.add(std::move(*so_far));
  }
  return running;
}

Batch Groups::results(std::size_t begin, std::size_t end) {
  Batch batch{end - begin};
  for (const Item& item : items_) {
    Column column = item.aggregate->results(begin, end);
    if (item.null_is_zero) std::ranges::fill(column.nulls(), 0);
    batch.add(std::move(column));
  }
  return batch;
}

Batch Groups::close(std::size_t groups) {
  Batch closed = results(0, groups);
  for (const Item& item : items_) item.aggregate->forget(groups);
  size_ -= groups;
  return closed;
}

Batch Groups::result_of_nothing() {
  resize(1);
  return close(1);
}

bool summarise_runs(Groups& groups, const std::function<std::optional<Batch>()>& read, Streams& streams) {
  KeyRuns runs;
  while (const auto batch = read()) {
    groups.add(*batch, runs.next(groups.keys()(*batch)));
    streams.write(groups.close(groups.size() - 1));
  }
  const bool had_rows = groups.size() > 0;
  streams.write(groups.close(groups.size()));
  return had_rows;
}

}  // namespace samovar::engine
