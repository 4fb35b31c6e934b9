#include <chrono>
#include <thread>
#include <unordered_map>

#include <fmt/core.h>
#include <sqlite3.h>

#include "repo-server/store/sql/connection.h"

namespace samovar::store {
namespace {

using namespace std::chrono_literals;

constexpr Dialect sqlite_dialect{
    "text", "blob", "blob", "blob", "", "x'2f'", "begin immediate", "", "instr({}, ?) > 0"};
constexpr std::chrono::milliseconds lock_timeout = 60s;

class Sqlite final : public Connection {
 public:
  explicit Sqlite(const std::string& file) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &opened,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    if (status != SQLITE_OK) throw Unavailable(fmt::format("SQLite: {}: {}", file, sqlite3_errstr(status)));
    sqlite3_busy_timeout(opened, lock_timeout.count());
    use_write_ahead_log();
    execute("pragma synchronous = full; pragma foreign_keys = on; pragma journal_size_limit = 67108864");
    // From the start, since a page that is split or moved would leave behind a copy of what is purged later.
    execute("pragma secure_delete = on");
  }

  const Dialect& dialect() const override { return sqlite_dialect; }

  Rows run(const std::string& sql, std::span<const Value> parameters) override {
    sqlite3_stmt* statement = prepared(sql);
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset(statement, &sqlite3_reset);
    int position = 0;
    for (const Value& value : parameters) check(bind(statement, ++position, value));
    Rows rows;
    while (check(sqlite3_step(statement)) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      row.cells.resize(sqlite3_column_count(statement));
      for (int column = 0; column < std::ssize(row.cells); ++column) {
        if (sqlite3_column_type(statement, column) == SQLITE_NULL) continue;
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
        row.cells[column].emplace(bytes, bytes + sqlite3_column_bytes(statement, column));
      }
    }
    return rows;
  }

  void execute(const std::string& sql) override {
    check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  void begin_snapshot() override { execute("begin"); }

  bool scrub() override { return query("pragma wal_checkpoint(truncate)").at(0).integer(0) == 0; }

  void begin_migration() override { execute("begin immediate"); }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  /// When two processes both make this change to a new file, SQLite fails one of them instead of letting it wait.
  void use_write_ahead_log() {
    const auto deadline = std::chrono::steady_clock::now() + lock_timeout;
    const auto attempt = [&] {
      return sqlite3_exec(database_.get(), "pragma journal_mode = wal", nullptr, nullptr, nullptr);
    };
    int status = attempt();
    for (; status == SQLITE_BUSY && std::chrono::steady_clock::now() < deadline; status = attempt()) {
      std::this_thread::sleep_for(5ms);
    }
    check(status);
  }

  int check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
    const std::string message = fmt::format("SQLite: {}", sqlite3_errmsg(database_.get()));
    if (status == SQLITE_BUSY || status == SQLITE_FULL || status == SQLITE_IOERR) throw Unavailable(message);
    throw std::runtime_error(message);
  }

  sqlite3_stmt* prepared(const std::string& sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v3(database_.get(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
    statements_.emplace(sql, Statement(statement, &sqlite3_finalize));
    return statement;
  }

  static int bind(sqlite3_stmt* statement, int position, const Value& value) {
    // A null pointer would bind NULL.
    const auto data = [](std::string_view view) { return view.empty() ? "" : view.data(); };
    if (const auto* number = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, position, *number);
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      return sqlite3_bind_text64(statement, position, data(*text), text->size(), SQLITE_STATIC, SQLITE_UTF8);
    }
    if (const auto* bytes = std::get_if<Bytes>(&value)) {
      return sqlite3_bind_blob64(statement, position, data(bytes->data), bytes->data.size(), SQLITE_STATIC);
    }
    return sqlite3_bind_null(statement, position);
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, &sqlite3_close};
  std::unordered_map<std::string, Statement> statements_;
};

}  // namespace

std::unique_ptr<Connection> connect_sqlite(const std::string& file) { return std::make_unique<Sqlite>(file); }

}  // namespace samovar::store
