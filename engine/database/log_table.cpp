#include "engine/database/log_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "engine/database/date_range.h"
#include "engine/database/script.h"
#include "engine/runtime/scope.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Kind = LogTable::Kind;

struct Form {
  Kind kind;
  std::string_view tag;
  std::string_view variable;  ///< What stands between `KETTLE_` and `_LOG_DB`.
  /// In the order of the files, with `LINES` for the six counts, and a minus for one that starts switched off.
  std::string_view columns;
};

constexpr auto forms = std::to_array<Form>({
    {Kind::transformation, "trans-log-table", "TRANS",
     "ID_BATCH CHANNEL_ID TRANSNAME STATUS LINES ERRORS STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE LOG_FIELD "
     "-EXECUTING_SERVER -EXECUTING_USER -CLIENT"},
    {Kind::step, "step-log-table", "STEP",
     "ID_BATCH CHANNEL_ID LOG_DATE TRANSNAME STEPNAME STEP_COPY LINES ERRORS -LOG_FIELD"},
    {Kind::performance, "perf-log-table", "TRANS_PERFORMANCE",
     "ID_BATCH SEQ_NR LOGDATE TRANSNAME STEPNAME STEP_COPY LINES ERRORS INPUT_BUFFER_ROWS OUTPUT_BUFFER_ROWS"},
    {Kind::metrics, "metrics-log-table", "METRICS",
     "ID_BATCH CHANNEL_ID LOG_DATE METRICS_DATE METRICS_CODE METRICS_DESCRIPTION METRICS_SUBJECT METRICS_TYPE "
     "METRICS_VALUE"},
    {Kind::channel, "channel-log-table", "CHANNEL",
     "ID_BATCH CHANNEL_ID LOG_DATE LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME OBJECT_ID "
     "OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID"},
    {Kind::job, "job-log-table", "JOB",
     "ID_JOB CHANNEL_ID JOBNAME STATUS LINES ERRORS STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE LOG_FIELD "
     "-EXECUTING_SERVER -EXECUTING_USER -START_JOB_ENTRY -CLIENT"},
    {Kind::job_entry, "jobentry-log-table", "JOBENTRY",
     "ID_BATCH CHANNEL_ID LOG_DATE JOBNAME JOBENTRYNAME LINES ERRORS RESULT NR_RESULT_ROWS NR_RESULT_FILES -LOG_FIELD "
     "-COPY_NR"},
});

/// 0 if it is no number.
double fraction_of(std::string_view text) {
  text = meta::trimmed(text);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? number : 0;
}

Field field_for(std::string_view id, Kind kind) {
  constexpr int unbounded = 9'999'999;
  const std::string name(id);
  if (kind == Kind::job_entry && id.ends_with("NAME")) {
    return {id == "JOBNAME" ? "TRANSNAME" : "STEPNAME", Type::string, 255};
  }
  if (id.ends_with("DATE")) return {name, Type::date};
  if (id == "RESULT") return {name, Type::boolean};
  if (id == "STATUS") return {name, Type::string, 15};
  if (id == "LOG_FIELD") return {name, Type::string, unbounded};
  if (id.starts_with("ID_") || id.ends_with("_NR") || id == "STEP_COPY") return {name, Type::integer, 8, 0};
  const bool counts = id.starts_with("LINES_") || id.starts_with("NR_") || id.ends_with("_ROWS") || id == "ERRORS";
  return counts || id == "METRICS_VALUE" ? Field{name, Type::integer, 18, 0} : Field{name, Type::string, 255};
}

/// All that a table of this form may have. One that is switched off has no name.
std::vector<LogTable::Column> usual_columns(const Form& form) {
  std::vector<LogTable::Column> columns;
  for (const std::string_view word : meta::split(form.columns, ' ')) {
    const bool is_off = word.starts_with('-');
    const std::string_view ids = word == "LINES"
                                     ? "LINES_READ LINES_WRITTEN LINES_UPDATED LINES_INPUT LINES_OUTPUT LINES_REJECTED"
                                     : word.substr(is_off ? 1 : 0);
    for (const std::string_view id : meta::split(ids, ' ')) {
      columns.push_back({id, field_for(id, form.kind)});
      if (is_off) columns.back().field.name.clear();
    }
  }
  return columns;
}

void choose_columns(const meta::Element& settings, std::vector<LogTable::Column>& columns) {
  const std::vector<const meta::Element*> fields = settings.find_all("field");
  for (std::size_t place = 0; place < fields.size(); ++place) {
    auto column = std::ranges::find(columns, fields[place]->text_at("id"), &LogTable::Column::id);
    // The first files to list their columns had no ids.
    if (column == columns.end() && place < columns.size()) column = columns.begin() + static_cast<int>(place);
    if (column == columns.end()) continue;
    column->field.name = fields[place]->flag_at("enabled") ? fields[place]->text_at("name") : "";
  }
}

void choose_older_columns(const meta::Element& settings, std::vector<LogTable::Column>& columns) {
  for (auto& [id, field] : columns) {
    if (id == "CHANNEL_ID" || id == "LINES_REJECTED" || (id.starts_with("ID_") && !settings.flag_at("use_batchid")) ||
        (id == "LOG_FIELD" && !settings.flag_at("use_logfield"))) {
      field.name.clear();
    }
  }
}

/// `holder` is a job, or a transformation's `<log>`. In older files the run's own table stands right in it.
std::optional<LogTable> read_table(const Form& form, const meta::Element* holder, const Variables& variables) {
  static const meta::Element nothing;
  const meta::Element* own = holder != nullptr ? holder->find(form.tag) : nullptr;
  const bool is_main = form.kind == Kind::job || form.kind == Kind::transformation;
  const bool is_older = own == nullptr && holder != nullptr &&
                        (is_main || (form.kind == Kind::performance && holder->find("trans-log-table") == nullptr));
  const meta::Element& settings = is_older ? *holder : own != nullptr ? *own : nothing;
  const auto text = [&](std::string_view tag, const std::string& variable = "") {
    const std::string given = variables.expand(settings.text_at(tag));
    return given.empty() ? variables.expand(variables.get(variable).value_or("")) : given;
  };
  const auto name = [&](std::string_view tag, std::string_view ending) {
    return text(tag, fmt::format("KETTLE_{}_LOG_{}", form.variable, ending));
  };
  const auto number = [](const std::string& digits) {
    return meta::parse_integer<std::int64_t>(meta::trimmed(digits));
  };

  const bool is_older_job = is_older && form.kind == Kind::job;
  LogTable table{form.kind, settings.line, name(is_older_job ? "logconnection" : "connection", "DB")};
  if (table.connection.empty()) return std::nullopt;
  table.table = name(is_older_job ? "logtable" : is_older && !is_main ? "step_performance_table" : "table", "TABLE");
  if (table.table.empty()) return std::nullopt;
  table.schema = name("schema", "SCHEMA");
  table.interval_seconds = number(text("interval")).value_or(0);
  table.size_limit = number(text("size_limit_lines", "KETTLE_LOG_SIZE_LIMIT")).value_or(0);
  table.timeout_days = fraction_of(text("timeout_days"));

  table.columns = usual_columns(form);
  if (!is_older) choose_columns(settings, table.columns);
  if (is_older && is_main) choose_older_columns(settings, table.columns);
  std::erase_if(table.columns, [](const LogTable::Column& column) { return column.field.name.empty(); });
  return table;
}

std::string_view batch_id_of(const LogTable& table) { return table.kind == Kind::job ? "ID_JOB" : "ID_BATCH"; }

std::optional<std::int64_t> date_from(const std::optional<std::string>& text, const Database& database) {
  if (!text || text->empty()) return std::nullopt;
  // Kettle keeps a date in SQLite as its milliseconds.
  const auto milliseconds = meta::parse_integer<std::int64_t>(*text);
  if (milliseconds && database.sql().family() == SqlFamily::sqlite) return milliseconds;
  Column date(Type::date);
  database.values().push(*text, {"date", Type::date}, date);
  return date.values<std::int64_t>().front();
}

}  // namespace

TableNeed LogTable::need() const {
  TableNeed wanted{schema, table};
  for (const Column& column : columns) wanted.columns.add(column.field);
  if (kind != Kind::transformation && kind != Kind::job) return wanted;
  for (const std::string_view id : {"ID_BATCH", "ID_JOB", "TRANSNAME", "JOBNAME"}) {
    const Column* column = find(id);
    if (column != nullptr) wanted.indexes.push_back({id.starts_with("ID_") ? "batch" : "name", {column->field.name}});
  }
  return wanted;
}

const LogTable::Column* LogTable::find(std::string_view id) const {
  const auto found = std::ranges::find(columns, id, &Column::id);
  return found == columns.end() ? nullptr : &*found;
}

std::vector<LogTable> log_tables_of(const Scope& scope) {
  const meta::Document& document = scope.definition().document;
  const bool is_job = document.kind() == meta::Kind::job;
  const meta::Element* holder = is_job ? &document.root() : document.info().find("log");
  std::vector<LogTable> tables;
  for (const Form& form : forms) {
    if (form.kind != Kind::channel && (form.kind == Kind::job || form.kind == Kind::job_entry) != is_job) continue;
    if (auto table = read_table(form, holder, scope.variables())) tables.push_back(*std::move(table));
  }
  return tables;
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
  const std::string_view named = table_.kind == Kind::job ? "JOBNAME" : "TRANSNAME";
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

void DateRange::adjust(std::optional<std::int64_t> last_dependency, const Scope& scope, const meta::Catalog* repository,
                       const std::stop_token& stop) {
  const meta::Element& info = scope.definition().document.info();
  const auto milliseconds = [&](std::string_view path) {
    return static_cast<std::int64_t>(std::clamp(fraction_of(info.text_at(path)), -1e12, 1e12) * 1000);
  };
  // The table and the column are SQL as the author wrote it.
  const auto latest_in = [&](const meta::Element& settings) -> std::optional<std::int64_t> {
    const std::string_view connection = settings.text_at("connection");
    const std::string table = scope.variables().expand(settings.text_at("table"));
    const std::string column = scope.variables().expand(settings.text_at("field"));
    if (connection.empty() || table.empty() || column.empty()) return std::nullopt;
    Database database(find_connection(connection, scope, repository), scope.variables(), stop);
    return date_from(database.ask(plain_statement(fmt::format("SELECT MAX({}) FROM {}", column, table))).at(0).at(0),
                     database);
  };

  if (const meta::Element* maximum = info.find("maxdate")) {
    if (const auto latest = latest_in(*maximum)) end = *latest + milliseconds("maxdate/offset");
  }
  const std::vector<const meta::Element*> dependencies = info.find_all("dependencies/dependency");
  if (!dependencies.empty()) dependency_date = last_dependency.value_or(earliest);
  for (const meta::Element* dependency : dependencies) {
    const std::optional<std::int64_t> latest = latest_in(*dependency);
    if (!latest) throw UserError("the dependency on {} gives no date", dependency->text_at("table"));
    if (*latest <= dependency_date) continue;
    // What it depends on has changed, so all must be done again.
    dependency_date = *latest;
    start = earliest;
  }
  const std::int64_t longest = milliseconds("maxdate/maxdiff");
  if (longest > 0 && start > earliest) end = std::min(end, start + longest);
}

}  // namespace samovar::engine
