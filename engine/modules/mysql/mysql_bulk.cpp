#include "engine/modules/mysql/mysql_bulk.h"

#include <algorithm>
#include <bit>

#include "engine/modules/mysql/mysql_cursor.h"
#include "meta/text.h"

namespace samovar::engine::mysql {
namespace {

/// Well under the smallest max_allowed_packet that servers come with.
constexpr std::size_t enough_bytes = 1 << 19;

/// Makes a parameter that means what the value's literal does. False if there is none.
bool bind(const SqlValue& value, MYSQL_BIND& parameter, std::int64_t& integer) {
  constexpr std::size_t most_decimal_digits = 30;
  const std::string_view text = value.text.value_or("");
  parameter.buffer = const_cast<char*>(text.data());
  parameter.buffer_length = text.size();
  if (!value.text) {
    parameter.buffer_type = MYSQL_TYPE_NULL;
  } else if (value.type == Type::integer || value.type == Type::boolean) {
    const auto parsed = meta::parse_integer<std::int64_t>(text);
    parameter.buffer_type = MYSQL_TYPE_LONGLONG;
    parameter.buffer = &(integer = parsed.value_or(0));
    return parsed.has_value();
  } else if (is_numeric(value.type)) {
    parameter.buffer_type = MYSQL_TYPE_NEWDECIMAL;
    return text.size() <= most_decimal_digits && std::ranges::all_of(text, [](char byte) { return byte <= '9'; });
  } else {
    parameter.buffer_type = value.type == Type::binary ? MYSQL_TYPE_BLOB : MYSQL_TYPE_STRING;
  }
  return true;
}

/// Reading an INSERT takes the server as long as running it, so whole groups of rows go to one that is prepared.
class MultiRowInsert final : public BulkInsert {
 public:
  MultiRowInsert(MYSQL* connection, PreparedInsert& prepared, const InsertTarget& target)
      : connection_(connection),
        prepared_(prepared),
        start_(fmt::format("INSERT INTO {} ({}) VALUES ", target.table, comma_list(target.columns))),
        width_(target.columns.size()) {}

  void insert(std::span<const SqlValue> values) override {
    // A power of two leaves no rows over in the parts that steps send.
    const std::size_t group = width_ * std::bit_floor(std::clamp<std::size_t>(2048 / width_, 1, 128));
    while (!values.empty()) {
      const std::span<const SqlValue> part = values.first(std::min(group, values.size()));
      if (part.size() < group || !insert_prepared(part)) insert_spelled(part);
      values = values.subspan(part.size());
    }
  }

 private:
  bool insert_prepared(std::span<const SqlValue> values) {
    parameters_.resize(values.size());
    integers_.resize(values.size());
    std::size_t bytes = 0;
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (!bind(values[place], parameters_[place], integers_[place])) return false;
      bytes += parameters_[place].buffer_length;
    }
    MYSQL_STMT* statement = bytes < enough_bytes ? prepare(values.size() / width_) : nullptr;
    if (statement == nullptr) return false;
    if (mysql_stmt_bind_param(statement, parameters_.data()) != 0 || mysql_stmt_execute(statement) != 0) {
      throw error_of(statement);
    }
    return true;
  }

  /// Null if the server will not, as when it has all the prepared statements that it allows.
  MYSQL_STMT* prepare(std::size_t rows) {
    if (sql_.empty()) {
      const std::string row = "(" + comma_list(std::vector<std::string>(width_, "?")) + ")";
      sql_ = start_ + comma_list(std::vector<std::string>(rows, row));
    }
    Prepared& statement = prepared_.statement;
    if (prepared_.sql == sql_) return statement.get();
    prepared_.sql = sql_;
    statement.reset(mysql_stmt_init(connection_));
    if (!statement) throw std::bad_alloc();
    if (mysql_stmt_prepare(statement.get(), sql_.data(), sql_.size()) != 0) {
      const Prepared refused = std::move(statement);
      if (error_of(refused.get()).is_fatal) throw error_of(refused.get());
      return nullptr;
    }
    return statement.get();
  }

  void insert_spelled(std::span<const SqlValue> values) {
    std::string sql;
    for (std::size_t first = 0; first < values.size(); first += width_) {
      sql.append(sql.empty() ? std::string_view(start_) : ",") += '(';
      for (const SqlValue& value : values.subspan(first, width_)) {
        append_value(connection_, value, sql);
        sql += ',';
      }
      sql.back() = ')';
      if (sql.size() < enough_bytes && first + width_ < values.size()) continue;
      send(connection_, sql);
      sql.clear();
    }
  }

  MYSQL* connection_;
  PreparedInsert& prepared_;
  std::string start_;
  std::size_t width_;
  std::string sql_;  ///< For a group.
  std::vector<MYSQL_BIND> parameters_;
  std::vector<std::int64_t> integers_;
};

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

std::unique_ptr<BulkInsert> make_bulk_insert(MYSQL* connection, PreparedInsert& prepared, const InsertTarget& target) {
  return std::make_unique<MultiRowInsert>(connection, prepared, target);
}

std::unique_ptr<BulkStatement> make_bulk_statement(MYSQL* connection, const Options& options, Statement statement) {
  return std::make_unique<MultiStatement>(connection, options, std::move(statement));
}

}  // namespace samovar::engine::mysql
