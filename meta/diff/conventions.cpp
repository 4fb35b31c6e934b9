#include "meta/diff/conventions.h"

#include <algorithm>
#include <array>

#include "meta/text.h"

namespace samovar::meta {
namespace {

using enum Holder;
using enum Convention::Use;

constexpr auto conventions = std::to_array<Convention>({
    {document, "step", "Step", list, "", Subject::step},
    {document, "entries/entry", "Entry", list, "", Subject::entry},
    {document, "order/hop", "Hop", list, "", Subject::hop},
    {document, "hops/hop", "Hop", list, "", Subject::hop},
    {document, "notepads/notepad", "Note", list, "", Subject::note},
    {document, "parameters/parameter", "Parameter", list, "", Subject::parameter},
    {document, "step_error_handling/error", "Error handling of", list, "", Subject::error_handling},
    {document, "connection", "Connection", list, "", Subject::connection},
    {document, "slaveservers/slaveserver", "Slave server", list, "", Subject::slave_server},
    {document, "partitionschemas/partitionschema", "Partition schema", list, "", Subject::partition_schema},
    {document, "clusterschemas/clusterschema", "Cluster schema", list, "", Subject::cluster_schema},
    {document, "created_user", "", noise},
    {document, "created_date", "", noise},
    {document, "modified_user", "", noise},
    {document, "modified_date", "", noise},
    {document, "directory", "", noise},
    {document, "key_for_session_key", "", noise},
    {document, "name", "Name"},
    {document, "description", "Description"},
    {document, "extended_description", "Extended description"},
    {document, "trans_type", "Type", text, "Normal"},
    {document, "trans_status", "Status", text, "0"},
    {document, "job_status", "Status", text, "0"},
    {document, "size_rowset", "Rows in a row set", text, "10000"},
    {document, "sleep_time_empty", "", text, "50"},
    {document, "sleep_time_full", "", text, "50"},
    {document, "unique_connections", "Transactional", flag, "N"},
    {document, "feedback_shown", "Show feedback", flag, "Y"},
    {document, "feedback_size", "Feedback size", text, "50000"},
    {document, "using_thread_priorities", "", flag, "Y"},
    {document, "capture_step_performance", "", flag, "N"},
    {document, "step_performance_capturing_delay", "", text, "1000"},
    {document, "step_performance_capturing_size_limit", "", text, "100"},
    {document, "maxdate/offset", "", text, "0.0"},
    {document, "maxdate/maxdiff", "", text, "0.0"},
    {document, "is_key_private", "", flag, "N"},
    {document, "slave_transformation", "", flag, "N"},
    {document, "pass_batchid", "Pass batch ID", flag, "N"},

    {step, "GUI", "", layout},
    {step, "description", "Description"},
    {step, "distribute", "Distribute rows", flag, "Y"},
    {step, "copies", "Copies", text, "1"},
    {step, "partitioning/method", "Partitioning", text, "none"},
    {entry, "xloc", "", layout},
    {entry, "yloc", "", layout},
    {entry, "draw", "", layout},
    {entry, "description", "Description"},
    {entry, "nr", "Copy", text, "0"},
    {entry, "parallel", "Run the next entries in parallel", flag, "N"},

    {note, "note", "Text"},
    {parameter, "default_value", "Default"},
    {parameter, "description", "Description"},
    {connection, "name", "Name"},
    {connection, "server", "Host"},
    {connection, "type", "Type"},
    {connection, "access", "Access", text, "Native"},
    {connection, "database", "Database"},
    {connection, "port", "Port"},
    {connection, "username", "User"},
    {connection, "password", "Password"},
    {error_handling, "target_step", "Send rejected rows to"},
    {error_handling, "is_enabled", "Enabled", flag, "N"},

    {condition, "negated", "", flag, "N"},
    {condition, "operator", "", text, "-"},
    {condition, "function", "", text, "="},
    {condition, "value/name", "", noise},
    {condition, "value/length", "", text, "-1"},
    {condition, "value/precision", "", text, "-1"},
    {condition, "value/isnull", "", flag, "N"},
});

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

bool ends_with_any(std::string_view word, Words endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return word.ends_with(ending); });
}

}  // namespace

const Convention* find_convention(Holder holder, std::string_view path) {
  const auto* found = std::ranges::find_if(conventions, [&](const Convention& convention) {
    return convention.holder == holder && equal_ignoring_ascii_case(convention.path, path);
  });
  return found != conventions.end() ? found : nullptr;
}

Holder holder_of(Subject subject) {
  switch (subject) {
    case Subject::document: return document;
    case Subject::step: return step;
    case Subject::entry: return entry;
    case Subject::note: return note;
    case Subject::parameter: return parameter;
    case Subject::connection: return connection;
    case Subject::error_handling: return error_handling;
    default: return other;
  }
}

Part::Listing conventional_listing(std::string_view parent_tag, std::string_view tag, bool has_children) {
  using enum Part::Listing;
  // Kettle keeps these in hash tables.
  if (has_children && (tag == "attribute" || (tag == "group" && parent_tag == "attributes"))) return unordered;
  if (parent_tag.ends_with('s') && parent_tag.substr(0, parent_tag.size() - 1) == tag) return ordered;
  if (parent_tag == "data" && tag == "line") return ordered;
  const bool is_item = is_one_of(tag, {"field", "key", "value", "meta", "remove", "calculation", "formula", "mapping",
                                       "variablemapping", "validator_field", "result_rows_field", "partition"});
  return has_children && is_item ? ordered : single;
}

const Part& conventional_key(const Part& item) {
  for (const std::string_view tag : {"name", "code", "key", "field_name", "column_name", "variable_name", "aggregate",
                                     "in_stream_name", "jsscript_name"}) {
    if (const Part& key = item.child(tag); !key.value.empty()) return key;
  }
  return missing_part();
}

bool holds_script(std::string_view tag) {
  return ends_with_any(tag, {"sql", "script", "query", "class_source", "description"}) || tag == "note";
}

bool may_hold_line_break(std::string_view tag) {
  return ends_with_any(tag, {"separator", "delimiter", "enclosure", "string", "value", "item", "nullif", "content"});
}

std::string_view usual_of_log_column(std::string_view table_tag, std::string_view id, std::string_view tag) {
  const bool is_for_nodes = table_tag == "step-log-table" || table_tag == "jobentry-log-table";
  if (tag == "enabled") {
    const bool is_off = is_one_of(id, {"EXECUTING_SERVER", "EXECUTING_USER", "CLIENT", "START_JOB_ENTRY", "COPY_NR"}) ||
                        (is_for_nodes && id == "LOG_FIELD");
    return is_off ? "N" : "Y";
  }
  if (tag == "name" && is_for_nodes && id == "JOBNAME") return "TRANSNAME";
  if (tag == "name" && id == "JOBENTRYNAME") return "STEPNAME";
  return tag == "name" || tag == "id" ? id : "";
}

bool names_step(std::string_view path) {
  // These name steps of the transformation that the step runs.
  if (is_one_of(path, {"inject_step", "retrieve_step", "source_step"}) ||
      ends_with_any(path, {"input/mapping/output_step", "output/mapping/input_step", "mapping/target_step_name"})) {
    return false;
  }
  const std::string_view unnumbered = path.substr(0, path.find_last_not_of("0123456789") + 1);
  return ends_with_any(unnumbered, {"step", "stepname", "step_name", "steps/step/name"}) ||
         is_one_of(path, {"from", "send_true_to", "send_false_to", "lookup", "reference", "compare", "main",
                          "head_name", "tail_name"});
}

}  // namespace samovar::meta
