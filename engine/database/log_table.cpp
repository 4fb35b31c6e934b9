#include "engine/database/log_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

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

double fraction_of(std::string_view text) {
  text = meta::trimmed(text);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? number : 0;
}

}  // namespace samovar::engine
