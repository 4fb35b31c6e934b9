#include "engine/jobs/job.h"

#include "engine/jobs/calling_entry.h"
#include "engine/jobs/slave_server.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& form) {
    call.declare(form);
    slave.declare(form);
    form.ignored({"expand_remote_job", "Show the slave server's entries"});
    const meta::About with_export{"pass_export", "Send an export to the slave server"};
    slave.name.empty() ? form.ignored(with_export) : form.unsupported(with_export);
  }

  CallSettings call{.callee = {meta::Kind::job}};
  SlaveSettings slave;
};

void refuse_recursion(const Definition& callee, const Scope& caller) {
  for (const Scope* scope = &caller; scope != nullptr; scope = scope->caller()) {
    if (scope->definition().location.url() == callee.location.url()) {
      throw UserError("the job {} calls itself; use a loop of hops instead", callee.location.shown());
    }
  }
}

/// Only values that were given to the caller's own parameters are passed on: not its defaults, nor its variables.
void fill_from_parameters(Inputs& inputs, const Scope& caller) {
  for (const meta::Parameter& parameter : caller.definition().document.parameters()) {
    const auto given = caller.inputs().parameters.find(parameter.name);
    if (given == caller.inputs().parameters.end()) continue;
    if (std::string& value = inputs.parameters[given->first]; value.empty()) value = given->second;
  }
}

bool run(const Settings& settings, EntryContext& context) {
  return call(settings.call, context, [&](const Definition& callee, Inputs inputs, Result& previous, const Log& log) {
    refuse_recursion(callee, context.job);
    if (settings.call.pass_all_parameters || settings.call.parameters_from_previous) {
      fill_from_parameters(inputs, context.job);
    }
    Scope scope(callee, std::move(inputs), context.job.variables(), &context.job);
    if (!context.expand(settings.slave.name).empty())
      return settings.slave.run(scope, std::move(previous), log, context);
    Result result =
        run_job(context.session, {scope, log, context.stop.get_token(), std::move(previous), false, context.trail});
    if (!result.success && result.errors == 0) {
      context.log.error("The job '{}' ended on an entry that was false.", callee.name());
      result.errors = 1;
    }
    return result;
  });
}

const EntryRegistration<Settings, run> registration({
    .id = "JOB",
    .label = "Job",
    .category = "Flow",
    .summary = "Runs another job, once or for every result row.",
    .calls = meta::Kind::job,
});

}  // namespace
}  // namespace samovar::engine
