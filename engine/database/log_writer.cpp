#include "engine/database/log_writer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/database/script.h"
#include "engine/runtime/variables.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

std::string_view batch_id_of(const LogTable& table) {
  return table.kind == LogTable::Kind::job ? "ID_JOB" : "ID_BATCH";
}

}  // namespace

std::optional<std::int64_t> date_from(const std::optional<std::string>& text, const Database& database) {
  if (!text || text->empty()) return std::nullopt;
  // Kettle keeps a date in SQLite as its milliseconds.
  const auto milliseconds = meta::parse_integer<std::int64_t>(*text);
  if (milliseconds && database.sql().family() == SqlFamily::sqlite) return milliseconds;
  Column date(Type::date);
  database.values().push(*text, {"date", Type::date}, date);
  return date.values<std::int64_t>().front();
}

LogWriter::LogWriter(const LogTable& table, Connection connection, std::stop_token stop)
    : table_(table),
      sequence_(connection.batch_id_sequence),
      generating_insert_(connection.batch_id_insert),
      database_(std::move(connection), Variables(), std::move(stop)),
      name_(database_.table(table.schema, table.table)) {}

std::string LogWriter::column(std::string_view id) const { return database_.sql().name(table_.find(id)->field.name); }

SqlOutcome LogWriter::execute(const Statement& statement, std::span<const LogTable::Column> columns,
                              const LogRow& row) {
  Batch batch{1};
  Layout layout;
  for (const auto& [id, field] : columns) {
    Column cell(field.type);
    if (const auto given = row.find(id); given == row.end()) {
      cell.push_null();
    } else if (const auto* text = std::get_if<std::string>(&given->second)) {
      cell.push(std::string_view(*text));
    } else if (const std::int64_t number = std::get<std::int64_t>(given->second); field.type == Type::boolean) {
      cell.push(static_cast<std::uint8_t>(number));
    } else {
      cell.push(number);
    }
    batch.add(std::move(cell));
    layout.add(field);
  }
  std::vector<std::size_t> all(columns.size());
  std::iota(all.begin(), all.end(), 0);
  BoundRows bound = database_.values().bind(batch, layout, all);
  // So that RESULT may be a letter or a boolean.
  for (SqlValue& value : bound.values) {
    if (value.type == Type::string) value.type = Type::none;
  }
  return database_.execute(statement, bound.values);
}

void LogWriter::insert_one(const LogRow& row) {
  std::vector<std::string> names;
  names.reserve(table_.columns.size());
  for (const LogTable::Column& each : table_.columns) names.push_back(column(each.id));
  execute(insert_statement(name_, names), table_.columns, row);
}

void LogWriter::insert(std::span<const LogRow> rows) {
  database_.use_transactions();
  for (const LogRow& row : rows) insert_one(row);
  database_.commit();
}

/// Until the commit or, on MySQL, until the connection closes.
void LogWriter::lock() {
  const SqlFamily family = database_.sql().family();
  if (family != SqlFamily::mysql && family != SqlFamily::sqlite) database_.use_transactions();
  std::string sql;
  switch (family) {
    case SqlFamily::postgresql:
    case SqlFamily::oracle: sql = fmt::format("LOCK TABLE {} IN EXCLUSIVE MODE", name_); break;
    case SqlFamily::redshift: sql = "LOCK " + name_; break;
    case SqlFamily::mysql: sql = fmt::format("LOCK TABLES {} WRITE", name_); break;
    case SqlFamily::sqlite: sql = "BEGIN IMMEDIATE"; break;
    case SqlFamily::sql_server: sql = fmt::format("SELECT TOP 1 1 FROM {} WITH (TABLOCKX, HOLDLOCK)", name_); break;
    default: return;
  }
  database_.execute(plain_statement(sql));
}

/// -1 for a null.
std::int64_t LogWriter::integer_from(const std::string& query) {
  const std::string text = database_.ask(plain_statement(query)).at(0).at(0).value_or("-1");
  const auto number = meta::parse_integer<std::int64_t>(std::string_view(text).substr(0, text.find('.')));
  if (!number) throw UserError("the batch id '{}' is not a whole number", text);
  return *number;
}

std::int64_t LogWriter::insert_with_batch_id(LogRow row) {
  const SqlSpelling& sql = database_.sql();
  std::int64_t id = 0;
  if (const std::string_view key = batch_id_of(table_); table_.find(key) != nullptr) {
    if (!sequence_.empty()) {
      id = integer_from(sql.select(sql.next_value(database_.table(table_.schema, sequence_))));
    } else if (!generating_insert_.empty()) {
      const auto generated =
          database_.execute(plain_statement(generating_insert_ + std::string(sql.returning_key()))).key;
      if (!generated) throw UserError("AUTOINCREMENT_SQL_FOR_BATCH_ID has generated no key");
      id = *generated;
    } else {
      lock();
      id = std::max<std::int64_t>(integer_from(fmt::format("SELECT MAX({}) FROM {}", column(key), name_)) + 1, 0);
    }
    row[key] = id;
  }
  insert_one(row);
  database_.commit();
  return id;
}

bool LogWriter::update(const LogRow& row) {
  const LogTable::Column* key = table_.find(batch_id_of(table_));
  if (key == nullptr) key = table_.find("CHANNEL_ID");
  if (key == nullptr) return false;
  std::vector<LogTable::Column> columns;
  std::vector<std::string> settings;
  for (const LogTable::Column& each : table_.columns) {
    if (&each == key) continue;
    columns.push_back(each);
    settings.push_back(column(each.id) + " = ?");
  }
  columns.push_back(*key);
  const std::string sql = fmt::format("UPDATE {} SET {} WHERE {} = ?", name_, comma_list(settings), column(key->id));
  if (!settings.empty()) execute(cut_at_marks(sql, database_.sql().family()), columns, row);
  return true;
}

void LogWriter::expire(std::int64_t now) {
  const double age = table_.timeout_days * 86'400'000;
  if (age < 1 || age > static_cast<double>(now)) return;
  const LogTable::Column* date = table_.find("LOGDATE");
  if (date == nullptr) date = table_.find("LOG_DATE");
  if (date == nullptr) throw UserError("it has a timeout, and no column for the date of a row");
  const std::string start = fmt::format("DELETE FROM {} WHERE {} < ", name_, column(date->id));
  execute({{start, std::string()}}, {date, 1}, {{date->id, now - std::int64_t{std::llround(age)}}});
  database_.commit();
}

std::optional<LogWriter::Success> LogWriter::last_success(const std::string& name) {
  const std::string_view named = table_.kind == LogTable::Kind::job ? "JOBNAME" : "TRANSNAME";
  const auto has = [&](std::string_view id) { return table_.find(id) != nullptr; };
  if (!has(named) || !has("STATUS") || !has("ERRORS") || !has("ENDDATE")) return std::nullopt;
  const std::string end = column("ENDDATE");
  const std::string start = fmt::format(
      "SELECT {0}, {1} FROM {2} WHERE {0} IS NOT NULL AND {3} = 0 AND {4} = 'end' AND {5} = ", end,
      has("DEPDATE") ? column("DEPDATE") : "NULL", name_, column("ERRORS"), column("STATUS"), column(named));
  const SqlFamily family = database_.sql().family();
  const bool has_limit = family != SqlFamily::oracle && family != SqlFamily::sql_server && family != SqlFamily::generic;
  const std::string order = fmt::format(" ORDER BY {}{} DESC{}", has("LOGDATE") ? column("LOGDATE") + " DESC, " : "",
                                        end, has_limit ? " LIMIT 1" : "");
  const SqlValue value{Type::none, name};
  const std::vector<TextRow> rows = database_.ask({{start, order}}, {&value, 1}, 1);
  const std::optional<std::int64_t> range_end = rows.empty() ? std::nullopt : date_from(rows[0][0], database_);
  if (!range_end) return std::nullopt;
  return Success{*range_end, date_from(rows[0][1], database_)};
}

}  // namespace samovar::engine
