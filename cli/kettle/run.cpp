#include "cli/kettle/run.h"

#include <algorithm>

#include <fmt/chrono.h>
#include <sys/resource.h>

#include "cli/kettle/stop_signals.h"
#include "engine/jobs/job.h"
#include "engine/runtime/transformation.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

using Clock = std::chrono::system_clock;

std::string stamp(Clock::time_point time) {
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count() % 1000;
  return fmt::format("{:%Y/%m/%d %H:%M:%S}.{:03}", fmt::localtime(Clock::to_time_t(time)), milliseconds);
}

std::string in_words(Clock::duration time) {
  const auto total = std::chrono::floor<std::chrono::seconds>(time).count();
  if (total <= 60) return fmt::format("{} seconds", total);
  const std::string days = total > 86400 ? fmt::format("{} days, ", total / 86400) : "";
  const std::string hours = total > 3600 ? fmt::format("{} hours, ", total / 3600 % 24) : "";
  return fmt::format("{}{}{} minutes and {} seconds ({} seconds total)", days, hours, total / 60 % 60, total % 60,
                     total);
}

void log_steps(const std::vector<engine::StepProgress>& steps, Clock::duration time, const engine::Log& log) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time).count();
  if (!steps.empty()) log.basic("");
  for (const engine::StepProgress& step : steps) {
    const engine::Counters& counters = step.counters;
    const std::int64_t lines = std::max(counters.read, counters.written);
    log.basic("Step {}.{} ended successfully, processed {} lines. ({} lines/s)", step.step, step.copy, lines,
              seconds > 0 ? fmt::format(" {}", lines / seconds) : " -");
  }
}

void log_metrics(const engine::Log& log) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto milliseconds = [](const timeval& time) { return time.tv_sec * 1000 + time.tv_usec / 1000; };
  log.minimal("Processor time: {} ms, and {} ms in the system. Peak memory: {} MiB.", milliseconds(usage.ru_utime),
              milliseconds(usage.ru_stime), usage.ru_maxrss / 1024);
}

void note_undeclared_parameters(const engine::Scope& scope, const engine::Log& log) {
  const std::vector<meta::Parameter> declared = scope.definition().document.parameters();
  for (const auto& [name, value] : scope.inputs().parameters) {
    if (std::ranges::find(declared, name, &meta::Parameter::name) != declared.end()) continue;
    log.basic("-param:{} is ignored: '{}' has no such parameter.", name, scope.definition().name());
  }
}

int exit_code_of(const Tool& tool, const engine::Result& result, const engine::Variables& variables) {
  if (const int signal = StopSignals::received(); signal != 0 && result.stopped) return 128 + signal;
  if (!result.started) return tool.on_not_started;
  if (result.errors == 0) return succeeded;
  if (tool.runs == meta::Kind::job) return failed;
  const std::string chosen = variables.get("KETTLE_TRANS_PAN_JVM_EXIT_CODE").value_or("");
  return meta::parse_integer<std::uint8_t>(meta::trimmed(chosen)).value_or(failed);
}

}  // namespace

int run_to_end(const Tool& tool, const Options& options, engine::Scope& scope, const meta::Catalog* repository,
               Console& console, const engine::Log& log) {
  const bool is_job = tool.runs == meta::Kind::job;
  engine::Session session(engine::Tuning::from_environment(), repository);
  const StopSignals signals(log);
  const Clock::time_point start = Clock::now();
  log.minimal("Start of run.");
  note_undeclared_parameters(scope, log);

  engine::Result result;
  {
    std::optional<LiveProgress> progress;
    if (log.shows(engine::LogLevel::minimal)) progress.emplace(console, session.progress());
    const engine::Call call{.scope = scope, .log = log, .stop = signals.token(), .safe_mode = options.flag("safemode")};
    result = is_job ? engine::run_job(session, call) : engine::run_transformation(session, call);
  }

  const Clock::time_point stop = Clock::now();
  if (!is_job && !result.started) log.error("Unable to prepare and initialize this transformation");
  log.minimal("Finished!");
  if (is_job && result.errors > 0) log.error("Finished with errors");
  log.minimal("Start={}, Stop={}", stamp(start), stamp(stop));
  log.minimal("Processing ended after {}.", in_words(stop - start));
  if (!is_job && result.success) log_steps(result.steps, stop - start, log.about(scope.definition().name()));
  if (options.flag("metrics")) log_metrics(log);
  return exit_code_of(tool, result, scope.variables());
}

}  // namespace samovar::cli
