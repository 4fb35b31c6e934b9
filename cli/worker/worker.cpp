#include <algorithm>
#include <csignal>

#include <sys/prctl.h>

#include "cli/client/server_catalog.h"
#include "cli/kettle/stop_signals.h"
#include "cli/kettle/tool.h"
#include "cli/program/command.h"
#include "cli/terminal.h"
#include "cli/worker/probe.h"
#include "cli/worker/reporter.h"
#include "cli/worker/resume_state.h"
#include "cli/worker/subject.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/runtime/sharding.h"
#include "engine/runtime/transformation.h"
#include "meta/secret_patterns.h"

namespace samovar::cli {
namespace {

constexpr std::chrono::seconds time_to_stop(10);

/// What the daemon has asked for.
struct Order {
  explicit Order(const Json& reply) : run(reply.object("run")), release(release_of(reply.object("release"))) {
    release.tag = run.text("tag");
    reporting = {std::chrono::seconds(reply.number("patience")), static_cast<std::size_t>(reply.number("log_bytes"))};
    for (const auto& [name, value] : release.variables) keep_from_log(name, value);
    for (const Json& input : reply.objects("inputs")) {
      const std::string kind = input.text("kind");
      const std::string value = input.text("value");
      keep_from_log(input.text("name"), value);
      if (kind == "parameter") inputs.parameters[input.text("name")] = value;
      if (kind == "variable") variables[input.text("name")] = value;
      if (kind == "argument") inputs.arguments.push_back(value);
      if (kind == "resume") resume_state = value;
      if (kind == "shards") shards = std::stoll(value);
      if (kind == "shard") {
        variables[engine::Shard::number_variable] = input.text("name");
        variables[engine::Shard::count_variable] = value;
        shards = 1;
      }
      if (kind == "file" || kind == "document" || kind == "package") source = input;
      if (kind == "probe") probe = {input.text("name"), value};
      if (kind == "option") probe.options[input.text("name")] = value;
    }
    if (!probe.purpose.empty()) reporting.between_reports /= 2;
  }

  void keep_from_log(std::string_view name, const std::string& value) {
    if (meta::names_secret(name)) reporting.passwords.add(value);
  }

  Json run;
  engine::ReleaseCatalog::Release release;
  Reporter::Settings reporting;
  engine::Inputs inputs;
  engine::Variables::Map variables;
  std::string resume_state;
  Json source;
  Probe probe;
  std::optional<std::int64_t> shards;
};

engine::Tuning tuning_for(const Order& order) {
  engine::Tuning tuning = engine::Tuning::from_environment();
  // A step works a batch ahead, and one with an effect should not do so for many more rows than are shown.
  const std::map<std::string, std::string>& options = order.probe.options;
  if (options.contains("rows") && (options.contains("allow_effects") || !options.contains("pause_when")))
    tuning.batch_rows = std::min<std::size_t>(tuning.batch_rows, std::stoul(options.at("rows")));
  // The limit is for the programs that the run starts, too.
  if (const std::size_t limit = order.run.number("memory_limit"); limit > 0)
    tuning.memory_bytes = (limit << 20) / 4 * 3;
  return tuning;
}

Json outcome_of(const engine::Result& result, meta::Kind kind) {
  const ExitCode not_started = (kind == meta::Kind::job ? kitchen : pan).on_not_started;
  const ExitCode status = !result.started ? not_started : result.errors > 0 ? failed : succeeded;
  return Json()
      .set_number("exit_status", status)
      .set_number("errors", result.errors)
      .set_flag("stopped", result.stopped);
}

/// The server passes a pause or a stop on to them, so this has only to wait.
Json run_in_shards(const Access& access, const Order& order, std::int64_t count, const engine::Log& log,
                   const std::stop_token& stop) {
  Client client(access);
  std::vector<Json> shards;
  do {
    if (!shards.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(250));
    with_patience(order.reporting.patience, [&] {
      shards = client.send("POST", "/worker/shards", Json().set_number("count", count)).objects("shards");
    });
  } while (!std::ranges::all_of(shards, [](const Json& shard) { return shard.has("ended"); }));
  engine::Result result{.stopped = stop.stop_requested()};
  for (int number = 0; const Json& shard : shards) {
    const bool is_good = shard.text("state") == "succeeded";
    result.errors += is_good ? 0 : 1;
    log.write(is_good ? engine::LogLevel::minimal : engine::LogLevel::error,
              fmt::format("Shard {} is run {}: {}.", number++, shard.number("id"), shard.text("state")));
  }
  return outcome_of(result, meta::Kind::transformation);
}

Json carry_out(const Access& access, const Order& order, engine::Session& session, const engine::Log& log,
               Reporter& reporter) {
  const std::stop_token stop = reporter.stop().get_token();
  engine::Variables variables = engine::startup_variables();
  // An environment has the last word, so that no caller can point its connections elsewhere.
  for (const auto& [name, value] : order.variables) variables.set(name, value);
  for (const auto& [name, value] : order.release.variables) variables.set(name, value);

  const meta::Path path(order.run.text("path"));
  Subject subject;
  engine::Scope scope(subject.load(path, order.source, session.repository()), order.inputs, variables);
  const engine::Call call{.scope = scope, .log = log, .stop = stop};
  if (!order.probe.purpose.empty()) {
    const auto for_plan = open_worker_catalog(access, order.release, order.reporting.patience, true);
    const Json answer = answer_probe(order.probe, session, call, *for_plan, reporter);
    return Json().set_number("exit_status", answer.has("error") ? failed : succeeded).set_text("answer", answer.dump());
  }
  if (path.kind() != meta::Kind::job) {
    const meta::Document& document = scope.definition().document;
    const std::int64_t shards = order.shards ? *order.shards : engine::cluster_size(document);
    if (shards <= 1) return outcome_of(engine::run_transformation(session, call), path.kind());
    engine::require_shardable(document);
    return run_in_shards(access, order, shards, log, stop);
  }

  const engine::Variables::Map initial = scope.variables().all();
  std::vector<engine::ResumePoint> points;
  if (!order.resume_state.empty()) points = read_resume_state(order.resume_state, initial);
  const engine::Result result = engine::run_job(session, call, &points);
  Json outcome = outcome_of(result, path.kind());
  if (result.errors == 0 || points.empty()) return outcome;
  const std::optional<std::string> state = write_resume_state(points, initial);
  if (!state) log.minimal("This run cannot be resumed: its result rows and variables pass 4 MB.");
  return outcome.set_text("resume", state.value_or(""));
}

/// Ends the process if a run that was told to stop does not.
std::jthread watch_stop(const std::stop_token& stop, std::chrono::seconds longest) {
  return std::jthread([stop, longest](const std::stop_token& done) {
    std::mutex mutex;
    std::condition_variable_any woken;
    const std::stop_callback wake(stop, [&] {
      const std::scoped_lock lock(mutex);
      woken.notify_all();
    });
    std::unique_lock lock(mutex);
    woken.wait(lock, done, [&] { return stop.stop_requested(); });
    woken.wait_for(lock, done, longest, [] { return false; });
    if (!done.stop_requested()) std::_Exit(failed);
  });
}

int work(const Arguments& arguments) {
  // What the run starts must not read the token or the passwords out of this process.
  prctl(PR_SET_DUMPABLE, 0);
  // Unlike SIG_IGN, a handler is not inherited.
  std::signal(SIGPIPE, [](int) {});
  const Access access{
      .url = arguments.operand(0), .token = read_line().value_or(""), .ca_file = arguments.value("ca").value_or("")};
  const Order order(Client(access).send("POST", "/worker/begin"));

  const auto reporter = std::make_shared<Reporter>(access, order.reporting);
  const auto level =
      std::ranges::find(engine::log_level_choices, order.run.text("level"), &meta::Choice<engine::LogLevel>::code);
  const engine::Log log = engine::Log("Samovar", level->value).also_to(reporter);
  const auto catalog = open_worker_catalog(access, order.release, order.reporting.patience);
  engine::Session session(tuning_for(order), catalog.get(), reporter.get());
  const StopSignals signals(log);
  const std::stop_callback pass_on(signals.token(), [&] { reporter->stop().request_stop(); });
  reporter->start(session.progress());

  if (order.probe.purpose.empty())
    log.minimal("Run {} of {} by {}: {}.", order.run.number("id"), order.run.text("path"), order.run.text("user"),
                catalog->described());
  Json outcome = Json().set_number("exit_status", not_loaded).set_number("errors", 1);
  try {
    const std::jthread watch =
        watch_stop(reporter->stop().get_token(), std::min(time_to_stop, order.reporting.patience));
    outcome = carry_out(access, order, session, log, *reporter);
  } catch (const std::exception& error) {
    log.error("{}", error.what());
  }
  if (!reporter->finish(outcome)) throw UserError("the run's end could not be reported to {}", access.url);
  return 0;
}

const CommandRegistration command({
    .name = "worker",
    .operands = "URL",
    .summary = "Carry out one run for a server, which starts this itself",
    .details = "The run's token is read from standard input.",
    .options = {{"ca", '\0', "FILE", "Certificates to trust instead of the system's"}},
    .run = work,
});

}  // namespace
}  // namespace samovar::cli
