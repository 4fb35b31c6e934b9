#include "engine/runtime/transformation.h"

#include "engine/jobs/calling_entry.h"
#include "engine/jobs/slave_server.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& form) {
    call.declare(form);
    slave.declare(form);
    form.flag(clear_rows, {"clear_rows", "Clear the result rows first"});
    form.flag(clear_files, {"clear_files", "Clear the result files first"});
    form.unsupported({"cluster", "Run on a cluster"});
    form.ignored({"logging_remote_work", "Log the cluster's work here"});
  }

  CallSettings call{.callee = {meta::Kind::transformation}};
  SlaveSettings slave;
  bool clear_rows = false;
  bool clear_files = false;
};

/// A parameter that the entry leaves empty takes the job's variable of that name before its default.
void fill_from_variables(Inputs& inputs, const Definition& callee, const Variables& variables, bool pass_all) {
  for (const meta::Parameter& parameter : callee.document.parameters()) {
    std::string& value = inputs.parameters[std::string(parameter.name)];
    if (value.empty() && (pass_all || parameter.default_value.empty()))
      value = variables.get(parameter.name).value_or("");
  }
}

bool run(const Settings& settings, EntryContext& context) {
  return call(settings.call, context, [&](const Definition& callee, Inputs inputs, Result& previous, const Log& log) {
    if (settings.clear_rows && !settings.call.per_row) previous.rows = {};
    if (settings.clear_files) previous.files.clear();
    Variables variables = context.job.variables();
    // What the transformation does not declare arrives as a variable.
    for (const auto& [name, value] : inputs.parameters) {
      if (!value.empty() || !variables.get(name)) variables.set(name, value);
    }
    fill_from_variables(inputs, callee, variables, settings.call.pass_all_parameters);
    Scope scope(callee, std::move(inputs), variables, &context.job);
    if (!context.expand(settings.slave.name).empty())
      return settings.slave.run(scope, std::move(previous), log, context);
    Result result =
        run_transformation(context.session, Call{scope, log, context.stop.get_token(), std::move(previous)});
    if (context.stop.stop_requested()) ++result.errors;
    return result;
  });
}

const EntryRegistration<Settings, run> registration({
    .id = "TRANS",
    .label = "Transformation",
    .category = "Flow",
    .summary = "Runs a transformation, once or for every result row.",
    .calls = meta::Kind::transformation,
});

}  // namespace
}  // namespace samovar::engine
