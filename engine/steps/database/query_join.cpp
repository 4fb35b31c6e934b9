#include "engine/steps/database/query_join.h"

#include <utility>

#include "engine/runtime/session.h"
#include "meta/text.h"

namespace samovar::engine {

void QueryJoin::run(Streams& streams) {
  while (const auto batch = streams.read()) {
    if (refusal_) throw UserError("the query failed: {}", *refusal_);
    start_again();
    join(*batch, streams);
    pass_on(*batch, streams);
  }
}

QueryJoin::QueryJoin(const QuerySettings& settings, StepContext& step)
    : DatabaseStep(settings.connection, step), settings_(settings), sql_(expanded(settings.sql)) {
  if (meta::trimmed(sql_).empty()) throw UserError("no SQL is given");
  step.learns_layout_when_opened();
}

std::string QueryJoin::expanded(std::string_view text) const {
  return settings_.replaces_variables ? context().expand(text) : std::string(text);
}

void QueryJoin::learn_layout(const Statement& statement, std::span<const Type> types) {
  refusal_ = database().attempt([&] {
    for (const Field& column : database().describe(statement, types)) {
      const Field field =
          context().value_options().new_field(column.name, column.type, column.length, column.precision);
      layout_.add(field);
      context().output().add(field);
    }
  });
  if (refusal_ && only_looks()) throw UserError("the query failed: {}", *refusal_);
  layout_.add({"", Type::integer});
}

void QueryJoin::start_again() {
  held_.emplace(layout_, context().session().memory());
  rows_.emplace(layout_);
  found_ = fetches_ = 0;
}

void QueryJoin::add(std::size_t row, std::span<const Cell> cells) {
  if (cells.size() + 1 != layout_.size()) {
    throw SqlError(fmt::format("the query gives {} columns, and {} were known when the run began", cells.size(),
                               layout_.size() - 1),
                   false);
  }
  if (limit() > 0 && found_ == limit()) return;
  ++found_;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    database().values().push(cells[column], layout_[column], (*rows_)[column]);
  }
  (*rows_)[cells.size()].push(static_cast<std::int64_t>(row));
  rows_->end_row();
  if (rows_->rows() >= context().batch_rows()) held_->push(rows_->finish());
}

void QueryJoin::end_query(std::size_t row) {
  // Kettle counts each attempt to fetch a row.
  fetches_ += found_ + (limit() > 0 && found_ == limit() ? 0 : 1);
  if (found_ == 0 && settings_.is_outer) add(row, std::vector<Cell>(layout_.size() - 1));
  found_ = 0;
}

bool QueryJoin::join_row(const Batch& batch, std::size_t row, const char* code, Streams& streams,
                         const std::function<void()>& ask) {
  const std::optional<std::string> refusal = database().attempt(ask);
  if (!refusal) {
    end_query(row);
    return true;
  }
  found_ = 0;
  pass_on(batch, streams);
  streams.reject(batch, {row, "", *refusal, code});
  return false;
}

void QueryJoin::pass_on(const Batch& batch, Streams& streams) {
  context().counters().input += std::exchange(fetches_, 0);
  const auto write = [&](Batch found) {
    const auto numbers = found.columns.back()->values<std::int64_t>();
    Batch joined = batch.take(Selection(numbers.begin(), numbers.end()));
    found.columns.pop_back();
    joined.add(found);
    streams.write(std::move(joined));
  };
  while (auto found = held_->pop()) write(*std::move(found));
  write(rows_->finish());
}

}  // namespace samovar::engine
