#include <algorithm>
#include <array>
#include <exception>

#include <mysqld_error.h>

#include "engine/modules/mysql/mysql_bulk.h"
#include "engine/modules/mysql/mysql_cursor.h"
#include "engine/modules/mysql/mysql_insert.h"

namespace samovar::engine {
namespace {

using namespace mysql;

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// From what SHOW FULL COLUMNS says.
PlainTable::Equality equality_of(std::string_view type, std::string_view collation, std::string_view extra) {
  using enum PlainTable::Equality;
  const std::string_view kind = type.substr(0, type.find_first_of("( "));
  if (!extra.empty() && extra != "auto_increment" && extra != "DEFAULT_GENERATED") return unknown;
  if (kind.ends_with("int") && !kind.ends_with("point")) return integer;
  if (kind == "decimal") return integer;
  if (kind == "date") return day;
  if (kind == "datetime" || kind == "timestamp") return type.ends_with("(6)") ? microsecond : second;
  if (!kind.ends_with("char") && !kind.ends_with("text")) return unknown;
  if (collation.ends_with("_bin")) return text;
  // Those of no language in particular. Others take some ASCII letters to be the same.
  constexpr auto neutral = std::to_array<std::string_view>(
      {"general_ci", "unicode_ci", "unicode_520_ci", "0900_ai_ci", "0900_as_cs", "uca1400_ai_ci", "chinese_ci"});
  const std::string_view rules = collation.substr(collation.find('_') + 1);
  return collation == "latin1_swedish_ci" || std::ranges::count(neutral, rules) > 0 ? ascii_text : unknown;
}

class MysqlDriver final : public Driver {
 public:
  explicit MysqlDriver(DatabaseAddress& address)
      : options_(address), address_(address), handle_(connect(address, options_)), thread_(mysql_thread_id(raw())) {
    // The server gives up on a reader that a slow step holds back for longer than this.
    send(raw(), "SET autocommit = 1, net_write_timeout = 86400");
    if (!options_.session_variables.empty()) send(raw(), "SET " + options_.session_variables);
    if (options_.is_strict) send(raw(), "SET sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_TRANS_TABLES')");
  }

  SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values) override {
    send(raw(), sql_of(statement, values));
    SqlOutcome outcome;
    if (mysql_field_count(raw()) == 0) outcome.changed = static_cast<std::int64_t>(mysql_affected_rows(raw()));
    if (const auto key = mysql_insert_id(raw()); key != 0) outcome.key = static_cast<std::int64_t>(key);
    for (MysqlCursor rows(raw(), options_); rows.next({});) ++outcome.read;
    return outcome;
  }

  std::unique_ptr<Cursor> query(const Statement& statement, std::span<const SqlValue> values) override {
    send(raw(), sql_of(statement, values));
    return std::make_unique<MysqlCursor>(raw(), options_);
  }

  std::vector<Field> describe(const Statement& statement, std::span<const Type> types) override {
    const std::string text =
        statement.filled([&](std::size_t place, std::string& sql) { sql += sample(types[place]); });
    const Prepared prepared(mysql_stmt_init(raw()), mysql_stmt_close);
    if (!prepared) throw std::bad_alloc();
    if (mysql_stmt_prepare(prepared.get(), text.data(), text.size()) != 0) {
      if (mysql_stmt_errno(prepared.get()) == ER_UNSUPPORTED_PS) return {};
      throw error_of(prepared.get());
    }
    return fields_of(Reply(mysql_stmt_result_metadata(prepared.get()), mysql_free_result).get(), options_);
  }

  /// Only where a failed statement leaves no trace, and no value is bent to fit that a single insert would refuse.
  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> /*types*/) override {
    if (!options_.is_strict) return nullptr;
    send(raw(), "SHOW CREATE TABLE " + target.table);
    MysqlCursor rows(raw(), options_);
    std::array<Cell, 2> row;
    if (!rows.next(row)) return nullptr;
    const auto has = [&](std::string_view text) { return row[1].value_or("").find(text) != std::string_view::npos; };
    if (!has("\n) ENGINE=InnoDB") || (target.goes_on_after_errors && has(" AUTO_INCREMENT"))) return nullptr;
    return make_bulk_insert(raw(), prepared_, target, [this, target] { return takes_arrays(target); });
  }

  std::unique_ptr<BulkStatement> bulk_statement(const RepeatedStatement& statement,
                                                std::span<const Type> /*types*/) override {
    return make_bulk_statement(raw(), options_, statement.whole());
  }

  std::optional<PlainTable> plain_table(const InsertTarget& target) override {
    if (!bulk_insert(target, {})) return std::nullopt;
    send(raw(), fmt::format("SELECT {} FROM {} WHERE 1 = 0", comma_list(target.columns), target.table));
    const Reply described(mysql_store_result(raw()), mysql_free_result);
    if (!described) throw error_of(raw());
    const std::span fields(mysql_fetch_fields(described.get()), mysql_num_fields(described.get()));
    if (!sees_triggers_in(fields.front().db)) return std::nullopt;
    const auto facts = ask(fmt::format(
        R"(SELECT (SELECT COUNT(*) FROM information_schema.TRIGGERS
                   WHERE EVENT_OBJECT_SCHEMA = {0} AND EVENT_OBJECT_TABLE = {1}),
                  COUNT(CASE WHEN TABLE_NAME = {1} THEN 1 END),
                  COUNT(CASE WHEN CONCAT(UPDATE_RULE, DELETE_RULE) REGEXP 'CASCADE|SET' THEN 1 END)
           FROM information_schema.REFERENTIAL_CONSTRAINTS
           WHERE CONSTRAINT_SCHEMA = {0} AND REFERENCED_TABLE_NAME = {1})",
        literal(fields.front().db), literal(fields.front().org_table)));
    if (facts.at(0).at(0) != "0" || facts[0].at(1) != "0") return std::nullopt;

    PlainTable table{std::vector<PlainTable::Column>(fields.size()), facts[0].at(2) != "0"};
    const auto columns = ask("SHOW FULL COLUMNS FROM " + target.table);
    const auto indexed = ask("SHOW INDEX FROM " + target.table);
    // An index on an expression or on a generated column may depend on any other.
    const bool computes = std::ranges::any_of(
        columns, [](const auto& column) { return holds(column.at(6), "VIRTUAL") || holds(column[6], "STORED"); });
    for (std::size_t place = 0; place < fields.size(); ++place) {
      const std::string_view name = fields[place].org_name;
      const auto column = std::ranges::find_if(columns, [&](const auto& each) { return each[0] == name; });
      if (column == columns.end()) return std::nullopt;
      const bool is_unique = std::ranges::any_of(indexed, [&](const auto& part) {
        return part.at(1) == "0" && (computes || part.at(4).empty() || part[4] == name);
      });
      table.columns[place] = {equality_of((*column)[1], (*column)[2], (*column)[6]), is_unique,
                              (*column)[6] == "auto_increment" || (*column)[1].starts_with("timestamp")};
    }
    return table;
  }

  std::string literal(std::string_view text) override {
    std::string sql;
    append_literal(raw(), text, sql);
    return sql;
  }

  bool in_transaction() override { return (raw()->server_status & SERVER_STATUS_IN_TRANS) != 0; }

  void cancel() noexcept override {
    try {
      send(connect(address_, options_).get(), fmt::format("KILL QUERY {}", thread_));
    } catch (const std::exception&) {
      return;  // The statement then runs to its end.
    }
  }

 private:
  MYSQL* raw() const { return handle_.get(); }

  /// Arrays reserve generated keys by the doubling, some releases run triggers wrongly for them, and a log of
  /// statements refuses them.
  bool takes_arrays(const InsertTarget& target) {
    unsigned long abilities = 0;
    mariadb_get_infov(raw(), MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &abilities);
    return (abilities & MARIADB_CLIENT_STMT_BULK_OPERATIONS >> 32) != 0 &&
           ask("SELECT @@binlog_format").at(0).at(0) != "STATEMENT" &&
           plain_table({target.table, target.columns, true});
  }

  /// A null is empty.
  std::vector<std::vector<std::string>> ask(std::string_view sql) {
    send(raw(), sql);
    std::vector<Cell> cells(mysql_field_count(raw()));
    std::vector<std::vector<std::string>> rows;
    for (MysqlCursor found(raw(), options_); found.next(cells);) {
      std::ranges::transform(cells, rows.emplace_back(cells.size()).begin(),
                             [](Cell cell) { return cell.value_or(""); });
    }
    return rows;
  }

  /// The server hides triggers from a user who may not make them.
  bool sees_triggers_in(std::string_view schema) {
    for (auto& row : ask("SHOW GRANTS")) {
      std::string& grant = row.at(0);
      std::erase(grant, '\\');
      const bool is_here = holds(grant, " ON *.* TO ") || holds(grant, fmt::format(" ON `{}`.* TO ", schema));
      if (is_here && (grant.starts_with("GRANT ALL ") || holds(grant, " TRIGGER"))) return true;
    }
    return false;
  }

  /// A literal that gives an expression the widest type that a value could.
  static std::string_view sample(Type type) {
    switch (type) {
      case Type::integer: return "1000000000000";
      case Type::boolean: return "1";
      case Type::number: return "1e0";
      case Type::big_number: return "1.000000000000000000000000000000";
      case Type::binary: return "X''";
      case Type::date:
      case Type::timestamp: return "'2000-01-01 00:00:00.000000'";
      default: return "''";
    }
  }

  std::string sql_of(const Statement& statement, std::span<const SqlValue> values) const {
    return statement.filled([&](std::size_t place, std::string& sql) { append_value(raw(), values[place], sql); });
  }

  Options options_;
  DatabaseAddress address_;
  Handle handle_;
  unsigned long thread_;
  PreparedInsert prepared_;
};

}  // namespace

extern "C" void samovar_connect(DatabaseAddress& address, std::unique_ptr<Driver>& driver) {
  driver = std::make_unique<MysqlDriver>(address);
}

}  // namespace samovar::engine
