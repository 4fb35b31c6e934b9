#include <algorithm>
#include <map>
#include <utility>

#include "engine/database/database_step.h"
#include "engine/database/script.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Settings {
  struct Mapping {
    std::string column;
    std::string field;

    void declare(meta::Form& form) {
      form.text(column, {"column_name", "Column"});
      form.text(field, {"stream_name", "Field", meta::Role::field});
    }
  };

  std::string connection;
  std::string schema;
  std::string table;
  std::string commit_size;
  bool truncates = false;
  bool ignores_errors = false;
  bool lists_fields = false;
  std::vector<Mapping> fields;
  bool is_partitioned = false;
  std::string date_field;
  bool by_day = false;
  bool by_month = false;
  bool has_table_field = false;
  std::string table_field;
  bool stores_table_field = false;
  bool returns_keys = false;
  std::string key_field;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schema", "Schema"});
    form.text(table, {"table", "Table", meta::Role::table});
    form.text(commit_size, {"commit", "Rows in each commit"});
    form.flag(truncates, {"truncate", "Empty the table first"});
    form.flag(ignores_errors, {"ignore_errors", "Ignore insert errors"});
    form.ignored({"use_batch", "Use batch update"});
    form.flag(lists_fields, {"specify_fields", "Load only the listed fields"});
    form.list(fields, {"fields/field", "Fields"});
    form.flag(is_partitioned, {"partitioning_enabled", "Spread the rows over tables by date"});
    form.text(date_field, {"partitioning_field", "Field with the date", meta::Role::field});
    form.flag(by_day, {"partitioning_daily", "A table for each day"});
    form.flag(by_month, {"partitioning_monthly", "A table for each month"});
    form.flag(has_table_field, {"tablename_in_field", "A field names the table"});
    form.text(table_field, {"tablename_field", "Field with the table's name", meta::Role::field});
    form.flag(stores_table_field, {"tablename_in_table", "Load that field too"});
    form.flag(returns_keys, {"return_keys", "Return the generated key"});
    form.text(key_field, {"return_field", "Field for the key", meta::Role::new_field});
  }
};

class TableOutput final : public DatabaseStep {
 public:
  TableOutput(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step),
        settings_(settings),
        schema_(step.expand(settings.schema)),
        name_(step.expand(settings.table)),
        commit_size_(std::max<std::int64_t>(0, whole_number_or(0, settings.commit_size, step))),
        returns_keys_(settings.returns_keys && !settings.key_field.empty()),
        goes_on_(settings.ignores_errors || step.has_error_hop()) {
    if (name_.empty() && !settings.has_table_field) throw CannotStart("no table is given");
    choose_tables();
    choose_columns();
    if (returns_keys_) step.output().add(step.value_options().new_field(settings.key_field, Type::integer));
  }

  void run(Streams& streams) override {
    use_transactions();
    // The table is left alone if the steps before fail at once.
    std::optional<Batch> batch = streams.read();
    if (settings_.truncates && !to_name_) truncate();
    for (; batch; batch = streams.read()) load(*batch, streams);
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
  struct Table {
    std::string name;
    Statement insert;
    std::unique_ptr<BulkInsert> bulk;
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

  void connected() override {
    for (std::string& column : columns_) column = database().sql().name(column);
  }

  /// The first copy to get here does it, and the others wait.
  void truncate() {
    const auto shared = context().shared<Truncation>(fmt::format("truncation {}", context().name()));
    const std::lock_guard lock(shared->mutex);
    if (shared->is_done) return;
    const SqlFamily family = database().sql().family();
    // MySQL commits when it truncates.
    const bool deletes = family == SqlFamily::sqlite || is_transactional();
    const std::string table = database().table(schema_, name_);
    try {
      database().execute(plain_statement((deletes ? "DELETE FROM " : "TRUNCATE TABLE ") + table));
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
    if (returns_keys_ && database().sql().family() == SqlFamily::postgresql)
      table.insert.pieces.back() += " RETURNING *";
    if (!returns_keys_) {
      table.bulk = database().bulk_insert({name, columns_, goes_on_},
                                          database().values().bound_types(context().input(), fields_));
    }
    return tables_.emplace(key, std::move(table)).first->second;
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
        insert(table, work, begin, end, streams);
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

  BoundRows bind(const Batch& batch, std::size_t begin, std::size_t end) const {
    BoundRows bound = database().values().bind(batch.slice(begin, end), context().input(), fields_);
    // The server reads text as the column needs, as it does in bulk.
    for (SqlValue& value : bound.values) {
      if (value.type == Type::string) value.type = Type::none;
    }
    return bound;
  }

  /// In parts, so that the server need not wait for the text of all rows.
  bool insert_at_once(BulkInsert& bulk, const Batch& batch, std::size_t begin, std::size_t end) {
    constexpr std::size_t part_rows = 256;
    BoundRows part;
    const auto next = [&]() -> std::span<const SqlValue> {
      const std::size_t first = std::exchange(begin, std::min(end, begin + part_rows));
      part = bind(batch, first, begin);
      return part.values;
    };
    return database().try_together([&] { database().in_bulk([&] { bulk.insert_parts(next); }); });
  }

  /// At once if it can, and otherwise row by row, which finds the bad ones.
  void insert(Table& table, Load& work, std::size_t begin, std::size_t end, Streams& streams) {
    const bool is_in = table.bulk && end - begin > 1 && insert_at_once(*table.bulk, work.batch, begin, end);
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
        streams.reject(work.batch, {row, "", fmt::format("table {}: {}", table.name, *refusal), "TOP001"});
        continue;
      }
      work.passed.push_back(static_cast<std::uint32_t>(row));
      if (returns_keys_) outcome.key ? work.keys.push(*outcome.key) : work.keys.push_null();
    }
    uncommitted_ += inserted;
    context().counters().output += inserted;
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
  std::size_t commit_size_;
  bool returns_keys_;
  bool goes_on_;  ///< After a row that the server refuses.
  std::size_t name_field_ = 0;
  std::optional<Converter> to_name_;
  std::vector<std::size_t> fields_;
  std::vector<std::string> columns_;
  std::map<std::string, Table, std::less<>> tables_;
  std::size_t rows_before_ = 0;
  std::size_t uncommitted_ = 0;
  std::int64_t warnings_ = 0;
};

const StepRegistration<TableOutput, Settings> registration({
    .id = "TableOutput",
    .label = "Table output",
    .category = "Databases",
    .summary = "Inserts rows into a table, in bulk where that gives the same result.",
});

}  // namespace
}  // namespace samovar::engine
