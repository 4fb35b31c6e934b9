#include <algorithm>
#include <array>

#include "engine/jobs/entry.h"
#include "engine/runtime/exchange.h"
#include "engine/scripts/host.h"
#include "engine/scripts/script_columns.h"
#include "engine/scripts/script_text.h"

namespace samovar::engine {
namespace {

using List = ScriptValue::List;

struct Settings {
  void declare(meta::Form& form) {
    form.text(script, {"script", "Script, whose last value is the result", meta::Role::script});
    refuse_unsupported_code(form, "script", std::array{NamedScript{"", script}});
  }

  std::string script;
};

/// In the order of entry.js.
std::array<std::int64_t*, 11> counts_of(Result& result) {
  auto& [input, output, read, written, updated, rejected, deleted] = result.lines;
  return {&result.errors,
          &input,
          &output,
          &read,
          &written,
          &updated,
          &rejected,
          &deleted,
          &result.files_retrieved,
          &result.exit_status,
          &result.entry_number};
}

ScriptValue files_of(const Result& result) {
  List files;
  for (const ResultFile& file : result.files) {
    files.emplace_back(List{file.url, file.type, file.document, file.origin, file.comment, file.time});
  }
  return files;
}

/// `kept` holds the numbers of rows, in their new order.
void keep_rows(ResultRows& rows, const ScriptValue& kept) {
  BatchBuilder all(rows.layout);
  for (const Batch& batch : rows.batches) all.append(batch, 0, batch.rows);
  const Batch chosen = all.finish().take(items_of<std::uint32_t>(kept));
  rows.batches.assign(chosen.rows > 0 ? 1 : 0, chosen);
}

void keep_files(ResultFiles& files, const ScriptValue& urls) {
  ResultFiles all = std::exchange(files, {});
  std::map<std::string, const ResultFile*> by_url;
  for (const ResultFile& file : all) by_url[file.url] = &file;
  for (const ScriptValue& url : urls.list()) {
    const auto found = by_url.find(url.text());
    if (found == by_url.end()) throw UserError("a script cannot add result files");
    files.add(*found->second);
  }
}

bool run(const Settings& settings, EntryContext& context) {
  Result& result = context.result;
  HostFunctions own{
      {"resultRows", [&](const ScriptValue&) { return table_for_script(result.rows.layout, result.rows.batches); }},
      {"resultFiles", [&](const ScriptValue&) { return files_of(result); }},
      {"logText", [&](const ScriptValue&) { return ScriptValue(result.log_text); }}};
  List counts;
  for (const std::int64_t* count : counts_of(result)) counts.emplace_back(*count);
  const auto expand = [&](std::string_view text) { return context.expand(text); };

  // Whatever came before, a script that fails is one error, and one that does not is none.
  result.errors = 0;
  ScriptValue outcome;
  try {
    outcome =
        start_interpreter({context.job, context.session, context.log, context.stop.get_token(), expand}, std::move(own))
            ->call("runEntry", {context.name, settings.script, result.success, result.stopped, counts});
  } catch (const Stopped&) {
    throw UserError("the job was stopped");
  }
  std::size_t index = 0;
  for (std::int64_t* count : counts_of(result)) *count = outcome[1][index++].whole();
  result.errors = 0;
  if (!outcome[2].is_null()) keep_rows(result.rows, outcome[2]);
  if (!outcome[3].is_null()) keep_files(result.files, outcome[3]);
  return outcome[0].flag();
}

const EntryRegistration<Settings, run> registration(
    {
        .id = "EVAL",
        .label = "JavaScript",
        .category = "Scripting",
        .summary = "Is true or false as the last value of a script is.",
    },
    {.keeps_errors = true});

}  // namespace
}  // namespace samovar::engine
