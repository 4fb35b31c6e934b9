#include <ctime>

#include "cli/program/remote.h"
#include "cli/program/run_request.h"
#include "cli/program/table.h"
#include "cli/terminal.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

constexpr Option detach_option{"detach", 'd', "", "Print the run's number, and do not wait for it"};
constexpr Option revision_option{"revision", '\0', "REV", "Use this revision or tag instead, as after a fix"};

std::int64_t id_of(const Arguments& arguments) {
  const auto id = meta::parse_integer<std::int64_t>(arguments.operand(0));
  if (!id) throw UsageError("RUN is a run's number, as 'samovar runs' lists them");
  return *id;
}

std::string resource_of(const Arguments& arguments, std::string_view action = "") {
  return fmt::format("/runs/{}{}{}", id_of(arguments), action.empty() ? "" : "/", action);
}

std::string state_of(const Json& run) {
  if (!run.has("wanted")) return run.text("state");
  return run.text("wanted") == "pause" ? "paused" : "stopping";
}

std::string duration_of(const Json& timed) {
  const std::int64_t milliseconds = timed.number("milliseconds");
  const std::int64_t seconds = milliseconds / 1000;
  if (!timed.has("milliseconds")) return "";
  if (seconds < 60) return fmt::format("{}.{:02} s", seconds, milliseconds % 1000 / 10);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string summary_of(const Json& run) {
  return fmt::format("Run {}: {}{}{}.", run.number("id"), state_of(run),
                     run.has("started") ? ", " + duration_of(run) : "",
                     run.has("cause") ? fmt::format(" ({})", printable(run.text("cause"))) : "");
}

/// Returns the run as it was last seen.
Json print_log(Client& client, std::int64_t id, bool follows) {
  const std::string resource = fmt::format("/runs/{}/log", id);
  for (Client::Query query{{"wait", follows ? "true" : "false"}};;) {
    Json piece;
    // A run goes on while its server restarts, and so does whoever follows it.
    with_patience(std::chrono::seconds(follows ? 60 : 0), [&] { piece = client.get(resource, query); });
    const std::string text = piece.text("text");
    const std::vector<std::string_view> lines = meta::split(text, '\n');
    for (const std::string_view line : std::span(lines).first(lines.size() - 1))
      fmt::print("{}\n", printable_with_tabs(line));
    finish_output();
    if (piece.flag("complete") || (!follows && text.empty())) return piece.object("run");
    query["from"] = std::to_string(piece.number("next"));
  }
}

int follow(Client& client, std::int64_t id) {
  const Json run = print_log(client, id, true);
  fmt::print(stderr, "{}\n", summary_of(run));
  if (run.flag("resumable")) fmt::print(stderr, "'samovar runs resume {}' goes on from where it ended.\n", id);
  return static_cast<int>(run.number("exit_status"));
}

int queue(const Arguments& arguments, Client& client, const std::string& resource, const Json& request) {
  const Json run = client.send("POST", resource, request);
  if (!arguments.has("detach")) return follow(client, run.number("id"));
  fmt::print("{}\n", run.number("id"));
  return 0;
}

int run(const Arguments& arguments) {
  Client client = connect(arguments);
  return queue(arguments, client, "/runs", run_request(arguments, 0, client.access()));
}

int start_from(const Arguments& arguments, std::string_view action) {
  const std::string resource = resource_of(arguments, action);
  Client client = connect(arguments);
  return queue(arguments, client, resource, Json().set_text("revision", arguments.value("revision").value_or("")));
}

int steer(const Arguments& arguments, std::string_view action) {
  const std::string resource = resource_of(arguments, action);
  fmt::print("{}\n", summary_of(connect(arguments).send("POST", resource)));
  return 0;
}

int list(const Arguments& arguments) {
  Client::Query query{{"path", meta::Path(arguments.operand(0, "/")).text()}};
  for (const char* name : {"state", "user"}) {
    if (arguments.has(name)) query[name] = *arguments.value(name);
  }
  if (const auto hours = arguments.count("hours"))
    query["since"] = std::to_string(std::time(nullptr) - std::int64_t{3600} * *hours);
  const std::size_t wanted = arguments.count("limit").value_or(20);
  const std::vector<Json> runs = connect(arguments).newest("/runs", "runs", query, wanted).items;
  print_listing(arguments, runs, {"RUN", "STATE", "QUEUED", "TOOK", "USER", "PATH", "ENVIRONMENT", "ORIGIN"},
                [](const Json& each) {
                  return Row{std::to_string(each.number("id")),
                             state_of(each),
                             shown_time(each.text("queued")),
                             duration_of(each),
                             each.text("user"),
                             fmt::format("{}@{}", each.text("path"), each.number("revision")),
                             each.text("environment"),
                             each.text("origin")};
                });
  return 0;
}

int show(const Arguments& arguments) {
  const std::string resource = resource_of(arguments);
  const Json run = connect(arguments).get(resource);
  if (arguments.has("json")) {
    fmt::print("{}\n", run.dump());
    return 0;
  }
  fmt::print("{}\n{}@{}{}, queued {} by {}{}\n", summary_of(run), printable(run.text("path")), run.number("revision"),
             run.has("environment") ? " in " + printable(run.text("environment")) : "", shown_time(run.text("queued")),
             printable(run.text("user")), run.has("origin") ? fmt::format(" ({})", printable(run.text("origin"))) : "");
  const auto section = [&](std::string_view member, const Row& headings,
                           const std::function<Row(const Json&)>& row_of) {
    const std::vector<Json> items = run.objects(member);
    if (items.empty()) return;
    fmt::print("\n");
    print_listing(arguments, items, headings, row_of);
  };
  section("inputs", {"GIVEN", "NAME", "VALUE"}, [](const Json& input) {
    return Row{input.text("kind"), input.text("name"), input.flag("sealed") ? "(sealed)" : input.text("value")};
  });
  section("uses", {"USED", "VERSION", "REVISION", "AUTHOR"}, [](const Json& used) {
    return Row{used.text("path"), std::to_string(used.number("version")), std::to_string(used.number("revision")),
               used.text("author")};
  });
  section("entries", {"JOB", "ENTRY", "RESULT", "TOOK"}, [](const Json& entry) {
    const char* result = entry.flag("success") ? "true" : entry.number("errors") > 0 ? "failed" : "false";
    if (entry.flag("running")) result = "running";
    return Row{entry.text("job"), entry.text("name"), result, duration_of(entry)};
  });
  section("steps", {"TRANSFORMATION", "STEP", "READ", "WRITTEN", "INPUT", "OUTPUT", "UPDATED", "REJECTED", "ERRORS"},
          [](const Json& step) {
            Row row{step.text("transformation"), fmt::format("{}.{}", step.text("name"), step.number("copy"))};
            for (const char* name : {"read", "written", "input", "output", "updated", "rejected", "errors"})
              row.push_back(std::to_string(step.number(name)));
            return row;
          });
  return 0;
}

int log(const Arguments& arguments) {
  const std::int64_t id = id_of(arguments);
  Client client = connect(arguments);
  if (arguments.has("follow")) return follow(client, id);
  print_log(client, id, false);
  return 0;
}

const CommandRegistration run_command({
    .name = "run",
    .operands = "PATH[@REV] [INPUT...]",
    .summary = "Run a job or transformation on the server, follow its log, and exit with its status",
    .details = "An INPUT is a parameter, as NAME=VALUE, or else an argument. Interrupting this command leaves the run\n"
               "alone: 'samovar runs stop' ends it.\n\n"
               "  samovar run /sales/nightly.kjb DAY=2026-03-01 --env prod",
    .options = with_run_options({detach_option, repo_option}),
    .run = run,
});

const CommandRegistration list_command({
    .name = "runs",
    .operands = "[PATH]",
    .summary = "List the runs of an artifact, or of all below a directory, the newest first",
    .options = {{"state", '\0', "STATE", "Only those queued, running, succeeded, failed, stopped or lost"},
                {"user", '\0', "NAME", "Only this user's"},
                {"hours", '\0', "N", "Only those queued in the last N hours"},
                {"limit", 'n', "N", "So many; by default 20"},
                json_option,
                repo_option},
    .run = list,
});

const CommandRegistration show_command({
    .name = "runs show",
    .operands = "RUN",
    .summary = "Show what a run was given and used, each entry's result and each step's counters",
    .options = {json_option, repo_option},
    .run = show,
});

const CommandRegistration log_command({
    .name = "runs log",
    .operands = "RUN",
    .summary = "Print a run's log",
    .options = {{"follow", 'f', "", "Go on until the run ends, and exit with its status"}, repo_option},
    .run = log,
});

const CommandRegistration stop_command({
    .name = "runs stop",
    .operands = "RUN",
    .summary = "Stop a run, or take it out of the queue",
    .options = {repo_option},
    .run = [](const Arguments& arguments) { return steer(arguments, "stop"); },
});

const CommandRegistration pause_command({
    .name = "runs pause",
    .operands = "RUN",
    .summary = "Hold a run before its next entry or batch of rows",
    .options = {repo_option},
    .run = [](const Arguments& arguments) { return steer(arguments, "pause"); },
});

const CommandRegistration continue_command({
    .name = "runs continue",
    .operands = "RUN",
    .summary = "Let a paused run go on",
    .options = {repo_option},
    .run = [](const Arguments& arguments) { return steer(arguments, "continue"); },
});

const CommandRegistration again_command({
    .name = "runs again",
    .operands = "RUN",
    .summary = "Run the same revision with the same inputs again",
    .options = {revision_option, detach_option, repo_option},
    .run = [](const Arguments& arguments) { return start_from(arguments, "again"); },
});

const CommandRegistration resume_command({
    .name = "runs resume",
    .operands = "RUN",
    .summary = "Run a failed or stopped job again from the entry at which it ended",
    .details = "The entry gets the variables, result rows and result files that it had.",
    .options = {revision_option, detach_option, repo_option},
    .run = [](const Arguments& arguments) { return start_from(arguments, "resume"); },
});

}  // namespace
}  // namespace samovar::cli
