#include <algorithm>
#include <array>
#include <charconv>

#include <sqlite3.h>

#include "engine/database/driver.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Prepared = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

SqlError error_of(sqlite3* database) {
  constexpr std::array own_faults = {SQLITE_ERROR, SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG};
  return {sqlite3_errmsg(database), std::ranges::find(own_faults, sqlite3_errcode(database)) == own_faults.end()};
}

/// Whether it gave a row. If not, it is ready to run again.
bool step(sqlite3_stmt* statement) {
  if (statement == nullptr) return false;
  if (sqlite3_step(statement) == SQLITE_ROW) return true;
  if (sqlite3_reset(statement) != SQLITE_OK) throw error_of(sqlite3_db_handle(statement));
  return false;
}

int bind_value(sqlite3_stmt* statement, int place, const SqlValue& value) {
  if (!value.text) return sqlite3_bind_null(statement, place);
  const std::string_view text = *value.text;
  switch (value.type) {
    case Type::number: {
      double number = 0;
      std::from_chars(text.data(), text.data() + text.size(), number);
      return sqlite3_bind_double(statement, place, number);
    }
    case Type::integer:
    case Type::boolean:
    case Type::date:
    case Type::timestamp: return sqlite3_bind_int64(statement, place, *meta::parse_integer<std::int64_t>(text));
    case Type::binary: return sqlite3_bind_blob64(statement, place, text.data(), text.size(), nullptr);
    default: return sqlite3_bind_text64(statement, place, text.data(), text.size(), nullptr, SQLITE_UTF8);
  }
}

/// The values' text is not copied.
void bind_values(sqlite3_stmt* statement, std::span<const SqlValue> values) {
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (const int code = bind_value(statement, static_cast<int>(place) + 1, values[place]); code != SQLITE_OK) {
      throw SqlError(sqlite3_errstr(code), false);
    }
  }
}

/// SQLite's storage classes, where each of the later ones can hold the values of those before.
constexpr std::array storage_classes = {SQLITE_NULL, SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB};

/// `widest` is the place in `storage_classes` of the values seen.
Field field_of(sqlite3_stmt* statement, int column, std::size_t widest) {
  const char* declared = sqlite3_column_decltype(statement, column);
  const auto says = [&](const char* pattern) {
    return declared != nullptr && sqlite3_strlike(pattern, declared, 0) == 0;
  };
  const char* name = sqlite3_column_name(statement, column);
  const int seen = storage_classes.at(widest);
  if (seen == SQLITE_BLOB || (seen == SQLITE_NULL && says("%blob%"))) return {name, Type::binary};
  if (seen == SQLITE_TEXT) return {name, Type::string};
  if (seen == SQLITE_FLOAT || says("%real%") || says("%floa%") || says("%doub%") || says("%dec%") || says("%num%")) {
    return {name, Type::number};
  }
  return seen == SQLITE_INTEGER || says("%int%") ? Field{name, Type::integer, 9, 0} : Field{name, Type::string};
}

std::vector<Field> fields_of(sqlite3_stmt* statement, std::span<const std::size_t> widest) {
  std::vector<Field> fields;
  fields.reserve(widest.size());
  for (const std::size_t seen : widest) fields.push_back(field_of(statement, static_cast<int>(fields.size()), seen));
  return fields;
}

class SqliteCursor final : public Cursor {
 public:
  explicit SqliteCursor(std::shared_ptr<sqlite3_stmt> statement)
      : statement_(std::move(statement)), numbers_(sqlite3_column_count(statement_.get())) {}
  ~SqliteCursor() override { sqlite3_reset(statement_.get()); }

  std::vector<Field> fields() const override {
    return fields_of(statement_.get(), std::vector<std::size_t>(numbers_.size()));
  }

  bool next(std::span<Cell> row) override {
    if (!step(statement_.get())) return false;
    for (std::size_t column = 0; column < row.size(); ++column) row[column] = cell(static_cast<int>(column));
    return true;
  }

 private:
  Cell cell(int column) {
    sqlite3_stmt* statement = statement_.get();
    const int storage = sqlite3_column_type(statement, column);
    if (storage == SQLITE_NULL) return std::nullopt;
    // SQLite's own text of a real has only fifteen digits.
    if (storage == SQLITE_FLOAT) return numbers_[column] = fmt::format("{}", sqlite3_column_double(statement, column));
    const void* bytes =
        storage == SQLITE_BLOB ? sqlite3_column_blob(statement, column) : sqlite3_column_text(statement, column);
    return std::string_view(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, column));
  }

  std::shared_ptr<sqlite3_stmt> statement_;
  std::vector<std::string> numbers_;
};

class SqliteDriver final : public Driver {
 public:
  explicit SqliteDriver(DatabaseAddress& address) {
    const int patience = meta::parse_integer<int>(address.take("busy_timeout")).value_or(10'000);
    const bool checks_keys = address.take_flag("foreign_keys", false);
    address.refuse_other_options(" cache_size synchronous temp_store ");
    if (address.database.empty()) throw UserError("no database file is given");
    if (address.database.find("${") != std::string::npos) {
      throw UserError("a variable in the file name '{}' is not set", address.database);
    }
    sqlite3* database = nullptr;
    const int code = sqlite3_open_v2(address.database.c_str(), &database,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, nullptr);
    database_.reset(database);
    if (code != SQLITE_OK) throw UserError("{}: {}", address.database, sqlite3_errstr(code));
    sqlite3_busy_timeout(database, patience);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FKEY, static_cast<int>(checks_keys), nullptr);
  }

  SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values) override {
    SqlOutcome outcome;
    if (values.empty()) {
      for (std::string_view rest = statement.pieces.front(); !rest.empty();) run(take_first(rest).get(), outcome);
      return outcome;
    }
    run(bound(statement, values).get(), outcome);
    return outcome;
  }

  std::unique_ptr<Cursor> query(const Statement& statement, std::span<const SqlValue> values) override {
    return std::make_unique<SqliteCursor>(bound(statement, values));
  }

  /// Values have types here and columns do not, so it looks at the first rows.
  std::vector<Field> describe(const Statement& statement, std::span<const Type> types) override {
    constexpr int sample_rows = 1000;
    const Prepared prepared = prepare(statement);
    std::vector<SqlValue> samples(types.size());
    std::ranges::transform(types, samples.begin(), [](Type type) { return SqlValue{type, "1"}; });
    bind_values(prepared.get(), samples);
    std::vector<std::size_t> widest(sqlite3_column_count(prepared.get()));
    const bool only_reads = sqlite3_stmt_readonly(prepared.get()) != 0 && !widest.empty();
    for (int row = 0; only_reads && row < sample_rows && step(prepared.get()); ++row) {
      for (std::size_t column = 0; column < widest.size(); ++column) {
        const int storage = sqlite3_column_type(prepared.get(), static_cast<int>(column));
        const auto rank = std::ranges::find(storage_classes, storage) - storage_classes.begin();
        widest[column] = std::max(widest[column], static_cast<std::size_t>(rank));
      }
    }
    return fields_of(prepared.get(), widest);
  }

  /// One prepared insert, run again and again, is as quick as SQLite gets.
  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& /*target*/, std::span<const Type> /*types*/) override {
    return nullptr;
  }

  std::string literal(std::string_view text) override {
    std::string sql = "'";
    for (const char letter : text) sql.append(letter == '\'' ? 2 : 1, letter);
    return sql += '\'';
  }

  bool in_transaction() override { return sqlite3_get_autocommit(database_.get()) == 0; }
  void cancel() noexcept override { sqlite3_interrupt(database_.get()); }

 private:
  /// Null for what is only a comment.
  Prepared take_first(std::string_view& sql) const {
    if (sql.find('\0') != std::string_view::npos) throw SqlError("SQL cannot hold a NUL character", false);
    sqlite3_stmt* statement = nullptr;
    const char* rest = nullptr;
    if (sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &statement, &rest) != SQLITE_OK) {
      throw error_of(database_.get());
    }
    sql.remove_prefix(rest - sql.data());
    return {statement, sqlite3_finalize};
  }

  Prepared prepare(const Statement& statement) const {
    const std::string text = statement.filled([](std::size_t /*place*/, std::string& sql) { sql += '?'; });
    std::string_view rest = text;
    Prepared first = take_first(rest);
    if (!rest.empty() && take_first(rest)) throw SqlError("only one statement can be run here", false);
    return first;
  }

  /// A statement that takes values is likely to come again, and is kept.
  std::shared_ptr<sqlite3_stmt> bound(const Statement& statement, std::span<const SqlValue> values) {
    if (values.empty()) return prepare(statement);
    constexpr std::size_t most_kept = 64;
    if (kept_.size() > most_kept) kept_.clear();
    std::shared_ptr<sqlite3_stmt>& prepared = kept_[statement.pieces];
    // A cursor may still be reading the one that is kept.
    if (prepared.use_count() != 1) prepared = prepare(statement);
    bind_values(prepared.get(), values);
    return prepared;
  }

  void run(sqlite3_stmt* statement, SqlOutcome& outcome) const {
    if (statement == nullptr) return;
    while (step(statement)) ++outcome.read;
    outcome.changed = sqlite3_changes64(database_.get());
    outcome.key = sqlite3_last_insert_rowid(database_.get());
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
  std::map<std::vector<std::string>, std::shared_ptr<sqlite3_stmt>> kept_;
};

}  // namespace

extern "C" void samovar_connect(DatabaseAddress& address, std::unique_ptr<Driver>& driver) {
  driver = std::make_unique<SqliteDriver>(address);
}

}  // namespace samovar::engine
