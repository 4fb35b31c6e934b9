#include "engine/database/keyed_writer.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace samovar::engine {

/// One batch on its way in.
struct KeyedWriter::Work {
  const Batch& batch;
  Streams& streams;
  BoundRows bound;
  std::vector<RowError> faults;  ///< Of rows whose operands cannot be made, in row order.
  std::vector<Outcome> outcomes = std::vector<Outcome>(batch.rows);
  std::vector<std::int64_t> writes = std::vector<std::int64_t>(batch.rows);
  Selection passed;
  Column results{Type::integer};
};

KeyedWriter::KeyedWriter(const std::string& connection, Destination where, StepContext& context)
    : DatabaseStep(connection, context), destination(std::move(where)), operands(context) {}

void KeyedWriter::run(Streams& streams) {
  use_transactions();
  // Without a commit size, a transaction is only a means of undoing. Its locks must not make copies deadlock.
  commit_size_ = std::max<std::int64_t>(destination.commit_size, context().copies() > 1 ? 1 : 0);
  if (is_transactional()) commit_size_ = std::numeric_limits<std::int64_t>::max();
  while (const auto batch = streams.read()) {
    treat_batch(*batch, streams);
    rows_before_ += batch->rows;
  }
}

KeyedTable& KeyedWriter::table_named(std::string_view from_row) {
  if (const auto known = tables_.find(from_row); known != tables_.end()) return known->second;
  const std::string name = destination.table_slot ? database().table_from_row(destination.schema, from_row)
                                                  : database().table(destination.schema, destination.table);
  try {
    begin(name);
  } catch (const SqlError& error) {
    throw UserError("table {}: {}", name, error.what());
  }
  return tables_.try_emplace(std::string(from_row), database(), name, plan, context().has_error_hop()).first->second;
}

void KeyedWriter::treat_batch(const Batch& batch, Streams& streams) {
  std::vector<RowError> faults;
  BoundRows bound = operands.bind(batch, database(), faults);
  Work work{batch, streams, std::move(bound), one_for_each_row(std::move(faults))};
  const auto name = [&](std::size_t row) -> Cell {
    return destination.table_slot ? work.bound.row(row)[*destination.table_slot].text : "";
  };
  for (std::size_t first = 0, end = 0; first < batch.rows; first = end) {
    if (!name(first)) throw UserError("row {}: the field that names the table is empty", rows_before_ + first + 1);
    while (end < batch.rows && name(end) == name(first)) ++end;
    KeyedTable& table = table_named(*name(first));
    try {
      treat_run(table, work, first, end);
    } catch (const SqlError& error) {
      const std::size_t done = rows_before_ + first + 1;
      throw UserError("rows {} to {}: table {}: {}", done, rows_before_ + end, table.name(), error.what());
    }
  }
  // Lookups alone would hold their locks and their view of the table until the end.
  if (uncommitted_ == 0) commit();
  if (work.passed.empty()) return;
  streams.write(output(work.passed.size() == batch.rows ? batch : batch.take(work.passed), std::move(work.results)));
}

void KeyedWriter::treat_run(KeyedTable& table, Work& work, std::size_t first, std::size_t end) {
  Selection looked_up;
  for (std::size_t row = first; row < end; ++row) {
    if (looks_up(work.bound.row(row))) looked_up.push_back(static_cast<std::uint32_t>(row));
  }
  table.look_ahead(work.bound, looked_up);
  std::size_t alone_until = table.can_retry() && commit_size_ != 1 ? first : end;
  while (first < end) {
    std::size_t reached = end;
    if (first < alone_until || first + 1 == end) {
      reached = first + 1;
      treat_alone(table, work, first);
    } else if (!treat_together(table, work, first, reached)) {
      table.forget();
      settle(false);
      alone_until = reached;
      continue;
    }
    settle(true);
    account(work, first, reached);
    first = reached;
  }
}

/// Goes on up to `end`, a commit or a row that may end the run, and sets `end` to where it got.
bool KeyedWriter::treat_together(KeyedTable& table, Work& work, std::size_t first, std::size_t& end) {
  const std::size_t limit = std::exchange(end, first);
  // A rejected row may be one too many. If the run then fails, only a commit size has the later rows undone.
  const bool stops_at_error = !context().has_error_hop() || commit_size_ == 0;
  return database().try_together([&] {
    for (std::int64_t written = uncommitted_; end < limit && (commit_size_ == 0 || written < commit_size_);) {
      const std::size_t row = end++;
      treat_row(table, work, row, true);
      written += work.writes[row];
      if (stops_at_error && work.outcomes[row].error) break;
    }
    table.flush();
  });
}

void KeyedWriter::treat_alone(KeyedTable& table, Work& work, std::size_t row) {
  const auto action = [&] { treat_row(table, work, row, false); };
  std::optional<std::string> refusal;
  try {
    if (context().has_error_hop()) {
      refusal = database().attempt(action);
    } else {
      action();
    }
  } catch (const SqlError& error) {
    throw UserError("row {}: table {}: {}", rows_before_ + row + 1, table.name(), error.what());
  }
  if (refusal) work.outcomes[row].error = {row, "", fmt::format("table {}: {}", table.name(), *refusal)};
}

void KeyedWriter::treat_row(KeyedTable& table, Work& work, std::size_t row, bool may_wait) {
  Outcome& outcome = work.outcomes[row] = {};
  work.writes[row] = 0;
  const auto fault = std::ranges::lower_bound(work.faults, row, {}, &RowError::row);
  if (fault != work.faults.end() && fault->row == row) {
    outcome.error = *fault;
    return;
  }
  table.begin_row(work.bound, row, may_wait);
  treat(table, outcome);
  work.writes[row] = table.writes();
}

void KeyedWriter::account(Work& work, std::size_t first, std::size_t end) {
  const auto commit_if = [&](bool is_due) {
    if (!is_due) return;
    commit();
    uncommitted_ = 0;
  };
  for (std::size_t row = first; row < end; ++row) uncommitted_ += work.writes[row];
  commit_if(commit_size_ == 0 && uncommitted_ > 0);
  for (std::size_t row = first; row < end; ++row) {
    auto& [counted, result, error] = work.outcomes[row];
    context().counters().input += counted.input;
    context().counters().output += counted.output;
    context().counters().updated += counted.updated;
    if (error) {
      error->row = row;
      if (error->code.empty()) error->code = destination.error_code;
      work.streams.reject(work.batch, *error);
    } else {
      work.passed.push_back(static_cast<std::uint32_t>(row));
      result ? work.results.push(*result) : work.results.push_null();
    }
  }
  commit_if(commit_size_ > 0 && uncommitted_ >= commit_size_);
}

RowError KeyedWriter::key_not_found(const KeyedTable& table) const {
  std::vector<std::string> fields;
  std::vector<std::string> values;
  for (const Key& key : plan.keys) {
    if (!key.has_operand()) continue;
    const Cell text = table.operands()[key.slot].text;
    fields.push_back(operands.layout()[key.slot].name);
    values.push_back(text ? fmt::format("[{:.60}]", *text) : "[null]");
  }
  return {0, comma_list(fields), fmt::format("the key {} is not in the table {}", comma_list(values), table.name())};
}

std::optional<TableNeed> KeyedWriter::table_needed() const {
  if (destination.table_slot) return std::nullopt;
  TableNeed need{destination.schema, destination.table};
  std::vector<std::string> indexed;
  for (const Key& key : plan.keys) {
    if (!key.has_operand()) continue;
    need.add(key.column, operands.layout()[key.slot]);
    indexed.push_back(key.column);
  }
  for (const TablePlan::Write& write : plan.writes) {
    for (const auto& [column, slot] : write.values) need.add(column, operands.layout()[slot]);
  }
  need.indexes.push_back({"lookup", std::move(indexed)});
  return need;
}

}  // namespace samovar::engine
