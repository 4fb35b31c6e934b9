#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "engine/database/database_step.h"
#include "engine/database/script.h"
#include "engine/steps/database/table_output_settings.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

using Settings = TableOutputSettings;

class TableOutput final : public DatabaseStep {
 public:
  TableOutput(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step),
        settings_(settings),
        schema_(step.expand(settings.schema)),
        name_(step.expand(settings.table)),
        layout_(step.input()),
        commit_size_(std::max<std::int64_t>(0, whole_number_or(0, settings.commit_size, step))),
        returns_keys_(settings.returns_keys && !settings.key_field.empty()),
        goes_on_(settings.ignores_errors || step.has_error_hop()) {
    if (name_.empty() && !settings.has_table_field) throw CannotStart("no table is given");
    // A load is all or nothing.
    if (settings.is_loader && commit_size_ == 0) commit_size_ = std::numeric_limits<std::size_t>::max();
    choose_tables();
    choose_columns();
    // The loaders do not round a Number to its precision.
    for (std::size_t field = 0; settings.is_loader && field < layout_.size(); ++field) layout_[field].precision = -1;
    if (returns_keys_) step.output().add(step.value_options().new_field(settings.key_field, Type::integer));
  }

  void run(Streams& streams) override {
    use_transactions();
    // The table is left alone if the steps before fail at once.
    std::optional<Batch> batch = streams.read();
    if (settings_.truncates && !to_name_ && (batch || !settings_.is_loader)) truncate();
    for (; batch; batch = streams.read()) {
      hold_while_more_wait(*batch, streams);
      load_held_and(*batch, streams);
    }
    if (held_.rows() > 0) load(held_.finish(), streams);
    try {
      commit();
    } catch (const SqlError& error) {
      throw UserError("the commit after row {}: table {}: {}", rows_before_,
                      tables_.size() == 1 ? tables_.begin()->second.name : name_, error.what());
    }
  }

  std::optional<TableNeed> table_needed() const override {
    if (to_name_) return std::nullopt;
    TableNeed need{schema_, name_};
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      need.add(columns_[column], context().input()[fields_[column]]);
    }
    return need;
  }

 private:
  static constexpr std::size_t most_held_bytes = std::size_t{4} << 20;

  struct Table {
    std::string name;
    Statement insert;
    std::unique_ptr<BulkInsert> bulk;
    std::optional<bool> is_plain;  ///< Asked when it first matters.
  };

  /// One batch on its way in.
  struct Load {
    const Batch& batch;
    Selection passed;
    Column keys{Type::integer};
  };

  struct Truncation {
    std::mutex mutex;
    bool is_done = false;
  };

  void choose_tables() {
    const Layout& input = context().input();
    if (settings_.has_table_field) {
      name_field_ = input.require(context().expand(settings_.table_field));
      to_name_ = Converter::to_text(input[name_field_], context().value_options());
    } else if (settings_.is_partitioned && (settings_.by_day || settings_.by_month) && !settings_.date_field.empty()) {
      name_field_ = input.require(context().expand(settings_.date_field));
      Field date{input[name_field_].name, input[name_field_].type};
      if (date.type != Type::date && date.type != Type::timestamp) {
        throw UserError("the field '{}', which picks the table, is no date", date.name);
      }
      date.mask = settings_.by_day ? "yyyyMMdd" : "yyyyMM";
      to_name_ = Converter::to_text(date, context().value_options());
    }
  }

  void choose_columns() {
    const Layout& input = context().input();
    if (settings_.lists_fields) {
      for (const Settings::Mapping& mapping : settings_.fields) {
        fields_.push_back(input.require(mapping.field));
        columns_.push_back(mapping.column);
      }
      return;
    }
    for (std::size_t field = 0; field < input.size(); ++field) {
      if (settings_.has_table_field && !settings_.stores_table_field && field == name_field_) continue;
      fields_.push_back(field);
      columns_.push_back(input[field].name);
    }
  }

  void connecting(Connection& connection) override {
    const std::string other(meta::trimmed(context().expand(settings_.other_database)));
    if (other.empty()) return;
    connection.address.database = other;
    connection.name += "/" + other;
  }

  void connected() override {
    for (std::string& column : columns_) column = database().sql().name(column);
  }

  /// The first copy to get here does it, and the others wait.
  void truncate() {
    const auto shared = context().shared<Truncation>(fmt::format("truncation {}", context().name()));
    const std::lock_guard lock(shared->mutex);
    if (shared->is_done) return;
    const std::string table = database().table(schema_, name_);
    try {
      // Some databases commit when they truncate.
      database().execute(
          plain_statement(is_transactional() ? "DELETE FROM " + table : database().sql().truncate(table)));
    } catch (const SqlError& error) {
      throw UserError("cannot empty the table {}: {}", table, error.what());
    }
    if (context().copies() > 1 || commit_size_ == 0) commit();
    shared->is_done = true;
  }

  /// `key` is the row's name of a table, or its date.
  Table& table_for(std::string_view key) {
    if (const auto known = tables_.find(key); known != tables_.end()) return known->second;
    const std::string name = settings_.has_table_field
                                 ? database().table_from_row(schema_, key)
                                 : database().table(schema_, to_name_ ? fmt::format("{}_{}", name_, key) : name_);
    Table table{name, insert_statement(name, columns_)};
    if (returns_keys_) {
      table.insert.pieces.back() += database().sql().returning_key();
    } else if (!spells_own_bulk()) {
      std::vector<Type> types = database().values().bound_types(layout_, fields_);
      if (has_boolean_digits()) std::ranges::replace(types, Type::boolean, Type::string);
      table.bulk = database().bulk_insert({name, columns_, goes_on_}, types);
    }
    return tables_.emplace(key, std::move(table)).first->second;
  }

  /// Each COPY costs the server about as much as 400 rows, so batches that have queued up go in as one.
  void hold_while_more_wait(Batch& batch, Streams& streams) {
    constexpr std::size_t most_rows = 32'768;
    if (goes_on_ || commit_size_ == 0 || tables_.size() != 1 || !tables_.begin()->second.bulk) return;
    for (std::size_t bytes = 0; held_.rows() + batch.rows < most_rows;) {
      const std::optional<Batch> next = streams.peek();
      bytes += batch.bytes();
      if (!next || bytes + next->bytes() > 2 * most_held_bytes) return;
      held_.append(batch, 0, batch.rows);
      batch = *streams.read();
    }
  }

  bool may_delay_rows() const { return settings_.holds_rows && commit_size_ > 1 && !goes_on_ && !is_transactional(); }

  /// For the same reason, the rows past a commit may wait for the next batch.
  void load_held_and(const Batch& batch, Streams& streams) {
    std::size_t end = batch.rows;
    if (may_delay_rows() && batch.bytes() < most_held_bytes) {
      const std::size_t past_commit = (uncommitted_ + held_.rows() + batch.rows) % commit_size_;
      // With no commit in this batch, it waits too, unless the commit is far off.
      if (past_commit < batch.rows || held_.rows() == 0) end -= std::min(past_commit, batch.rows);
    }
    if (held_.rows() > 0) {
      held_.append(batch, 0, end);
      load(held_.finish(), streams);
    } else if (end > 0) {
      load(batch.slice(0, end), streams);
    }
    held_.append(batch, end, batch.rows);
  }

  void load(const Batch& batch, Streams& streams) {
    if (columns_.empty()) throw UserError("there is no field to load");
    Load work{batch};
    const ColumnPtr names = to_name_ ? (*to_name_)(batch.columns[name_field_]) : nullptr;
    const auto key = [&](std::size_t row) { return names ? names->values<std::string_view>()[row] : ""; };
    for (std::size_t begin = 0, end = 0; begin < batch.rows; begin = end) {
      if (names && key(begin).empty()) {
        throw UserError("row {}: the field that picks the table is empty", rows_before_ + begin + 1);
      }
      const std::size_t room = commit_size_ > 0 && !is_transactional() ? commit_size_ - uncommitted_ : batch.rows;
      while (end < batch.rows && end - begin < room && key(end) == key(begin)) ++end;
      Table& table = table_for(key(begin));
      try {
        const std::size_t together = begin == 0 ? insert_commits_together(table, work) : 0;
        if (together == 0) insert(table, work, begin, end, streams);
        end = std::max(end, together);
        if (uncommitted_ >= commit_size_) {
          commit();
          uncommitted_ = 0;
        }
      } catch (const SqlError& error) {
        throw UserError("rows {} to {}: table {}: {}", rows_before_ + begin + 1, rows_before_ + end, table.name,
                        error.what());
      }
    }
    rows_before_ += batch.rows;
    if (work.passed.empty()) return;
    Batch passed = work.passed.size() == batch.rows ? batch : batch.take(work.passed);
    if (returns_keys_) passed.add(std::move(work.keys));
    streams.write(std::move(passed));
  }

  /// Makes one commit of several whose rows are all here, and returns their rows. If the server refuses one, none is
  /// in and they go one by one, so the table only ever holds what it would have held after some commit.
  std::size_t insert_commits_together(Table& table, Load& work) {
    const std::size_t due = uncommitted_ + work.batch.rows;
    if (!may_delay_rows() || to_name_ || !table.bulk || due / commit_size_ < 2) return 0;
    if (!table.is_plain) table.is_plain = database().plain_table({table.name, columns_, true}).has_value();
    const std::size_t rows = work.batch.rows - due % commit_size_;
    if (!*table.is_plain || !insert_at_once(*table.bulk, work.batch, 0, rows)) return 0;
    work.passed.resize(rows);
    std::iota(work.passed.begin(), work.passed.end(), 0);
    uncommitted_ += rows;
    context().counters().output += static_cast<std::int64_t>(rows);
    return rows;
  }

  /// Where no driver has a bulk path, and a refused row ends the run anyway.
  bool spells_own_bulk() const {
    return settings_.duplicates != Settings::Duplicates::refuse || database().sql().family() == SqlFamily::redshift;
  }

  /// As text, 1 and 0 suit both boolean and numeric columns.
  bool has_boolean_digits() const { return settings_.is_loader && database().sql().family() == SqlFamily::postgresql; }

  BoundRows bind(const Batch& batch, std::size_t begin, std::size_t end) const {
    BoundRows bound = database().values().bind(batch.slice(begin, end), layout_, fields_);
    for (std::size_t place = 0; place < bound.width && begin < end; ++place) {
      const Type type = layout_[fields_[place]].type;
      const bool is_digit = type == Type::boolean && has_boolean_digits();
      const bool is_day = (type == Type::date || type == Type::timestamp) && settings_.fields.size() > place &&
                          settings_.fields[place].is_day;
      // The server reads text as the column needs, as it does in bulk.
      const bool is_text = is_digit || bound.values[place].type == Type::string;
      for (std::size_t at = place; (is_text || is_day) && at < bound.values.size(); at += bound.width) {
        SqlValue& value = bound.values[at];
        if (is_text) value.type = Type::none;
        if (is_digit && value.text) value.text = value.text == "Y" || value.text == "1" ? "1" : "0";
        if (is_day && value.text) value.text = value.text->substr(0, value.text->find(' '));
      }
    }
    return bound;
  }

  /// In parts, so that the server need not wait for the text of all rows.
  bool insert_at_once(BulkInsert& bulk, const Batch& batch, std::size_t begin, std::size_t end) {
    BoundRows part;
    const auto next = [&](std::size_t rows) -> std::span<const SqlValue> {
      const std::size_t first = std::exchange(begin, std::min(end, begin + rows));
      part = bind(batch, first, begin);
      return part.values;
    };
    return database().try_together([&] { database().in_bulk([&] { bulk.insert_parts(next); }); });
  }

  /// At once if it can, and otherwise row by row, which finds the bad ones.
  void insert(Table& table, Load& work, std::size_t begin, std::size_t end, Streams& streams) {
    bool is_in = spells_own_bulk();
    if (is_in) insert_in_statements(table, bind(work.batch, begin, end).values);
    if (table.bulk && end - begin > 1) is_in = insert_at_once(*table.bulk, work.batch, begin, end);
    const BoundRows bound = is_in ? BoundRows() : bind(work.batch, begin, end);
    std::int64_t inserted = 0;
    for (std::size_t row = begin; row < end; ++row) {
      SqlOutcome outcome;
      const auto refusal = is_in ? std::nullopt : insert_row(table, bound.row(row - begin), outcome);
      if (!refusal) {
        ++inserted;
      } else if (settings_.ignores_errors && !context().has_error_hop()) {
        warn(table, row, *refusal);
      } else {
        // With no commit size, each row before this one counts as committed.
        if (commit_size_ == 0) commit();
        const std::string message = fmt::format("table {}: {}", table.name, *refusal);
        if (!context().has_error_hop()) throw UserError("row {}: {}", rows_before_ + row + 1, message);
        streams.reject(work.batch, {row, "", message, "TOP001"});
        continue;
      }
      work.passed.push_back(static_cast<std::uint32_t>(row));
      if (returns_keys_) outcome.key ? work.keys.push(*outcome.key) : work.keys.push_null();
    }
    uncommitted_ += inserted;
    context().counters().output += inserted;
  }

  void insert_in_statements(const Table& table, std::span<const SqlValue> values) {
    using enum Settings::Duplicates;
    constexpr std::size_t enough_bytes = 1 << 19;
    constexpr std::size_t enough_values = 30'000;
    const Settings::Duplicates duplicates = settings_.duplicates;
    const std::string_view verb = duplicates == replace ? "REPLACE" : duplicates == ignore ? "INSERT IGNORE" : "INSERT";
    while (!values.empty()) {
      Statement statement =
          plain_statement(fmt::format("{} INTO {} ({}) VALUES (", verb, table.name, comma_list(columns_)));
      std::size_t taken = 0;
      for (std::size_t bytes = 0; taken < std::min(values.size(), enough_values) && bytes < enough_bytes;) {
        for (const SqlValue& value : values.subspan(taken, columns_.size())) bytes += value.text.value_or("").size();
        taken += columns_.size();
        statement.pieces.resize(taken, ", ");
        statement.pieces.emplace_back("), (");
      }
      statement.pieces.back() =
          duplicates == skip ? fmt::format(") ON DUPLICATE KEY UPDATE {0} = {0}", columns_[0]) : ")";
      database().execute(statement, values.first(taken));
      values = values.subspan(taken);
    }
  }

  std::optional<std::string> insert_row(const Table& table, std::span<const SqlValue> values, SqlOutcome& outcome) {
    const auto send = [&] { outcome = database().execute(table.insert, values); };
    if (goes_on_ || commit_size_ == 0) return database().attempt(send);
    // A refusal ends the run, so nothing need outlive it.
    try {
      send();
    } catch (const SqlError& error) {
      return error.what();
    }
    return std::nullopt;
  }

  void warn(const Table& table, std::size_t row, std::string_view refusal) {
    constexpr std::int64_t most_warnings = 20;
    if (++warnings_ > most_warnings) return;
    context().log().basic("Row {} is not loaded into {}: {}{}", rows_before_ + row + 1, table.name, refusal,
                          warnings_ == most_warnings ? "\nFurther such rows are not reported" : "");
  }

  const Settings& settings_;
  std::string schema_;
  std::string name_;
  Layout layout_;
  std::size_t commit_size_;
  bool returns_keys_;
  bool goes_on_;  ///< After a row that the server refuses.
  std::size_t name_field_ = 0;
  std::optional<Converter> to_name_;
  std::vector<std::size_t> fields_;
  std::vector<std::string> columns_;
  std::map<std::string, Table, std::less<>> tables_;
  BatchBuilder held_{layout_};
  std::size_t rows_before_ = 0;
  std::size_t uncommitted_ = 0;
  std::int64_t warnings_ = 0;
};

const StepRegistration<TableOutput, PostgresqlLoaderSettings> postgresql_registration({
    .id = "PGBulkLoader",
    .label = "PostgreSQL bulk loader",
    .category = "Databases",
    .summary = "Loads all rows into a table, or none.",
    .effect = meta::Effect::output,
});

const StepRegistration<TableOutput, MysqlLoaderSettings> mysql_registration({
    .id = "MySQLBulkLoader",
    .label = "MySQL bulk loader",
    .category = "Databases",
    .summary = "Loads rows into a table, and may replace or skip those whose key is there.",
    .effect = meta::Effect::output,
});

const StepRegistration<TableOutput, Settings> registration({
    .id = "TableOutput",
    .label = "Table output",
    .category = "Databases",
    .summary = "Inserts rows into a table, in bulk where that gives the same result.",
    .effect = meta::Effect::output,
});

}  // namespace
}  // namespace samovar::engine
