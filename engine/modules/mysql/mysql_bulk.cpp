#include "engine/modules/mysql/mysql_bulk.h"

#include "engine/modules/mysql/mysql_cursor.h"

namespace samovar::engine::mysql {
namespace {

/// Sends many statements in one packet. The server runs them in turn, and stops at the first that fails.
class MultiStatement final : public BulkStatement {
 public:
  MultiStatement(MYSQL* connection, const Options& options, Statement statement)
      : connection_(connection), options_(options), statement_(std::move(statement)) {}

  void run(std::span<const SqlValue> values, const Sink& sink) override {
    if (mysql_set_server_option(connection_, MYSQL_OPTION_MULTI_STATEMENTS_ON) != 0) throw error_of(connection_);
    const std::unique_ptr<MultiStatement, void (*)(MultiStatement*)> ending(this, &MultiStatement::end);
    const std::size_t rows = values.size() / statement_.places();
    std::string script;
    for (std::size_t row = 0, answered = 0; row < rows; ++row) {
      script.append(script.empty() ? "" : "\n;") += statement_.filled([&](std::size_t place, std::string& sql) {
        append_value(connection_, values[row * statement_.places() + place], sql);
      });
      if (script.size() < enough_bytes && row + 1 < rows) continue;
      send(connection_, script);
      script.clear();
      int status = 0;
      for (; status == 0; status = mysql_next_result(connection_), ++answered) {
        cells_.resize(mysql_field_count(connection_));
        for (MysqlCursor found(connection_, options_, false); found.next(cells_);) sink(answered, cells_);
      }
      if (status > 0) throw error_of(connection_);
    }
  }

 private:
  static void end(MultiStatement* ended) {
    skip_further_replies(ended->connection_);
    if ((ended->options_.flags & CLIENT_MULTI_STATEMENTS) != 0) return;
    mysql_set_server_option(ended->connection_, MYSQL_OPTION_MULTI_STATEMENTS_OFF);
  }

  MYSQL* connection_;
  const Options& options_;
  Statement statement_;
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<BulkStatement> make_bulk_statement(MYSQL* connection, const Options& options, Statement statement) {
  return std::make_unique<MultiStatement>(connection, options, std::move(statement));
}

}  // namespace samovar::engine::mysql
