#include <algorithm>

#include "cli/program/run_request.h"
#include "cli/program/table.h"
#include "cli/terminal.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

std::string resource_of(const Arguments& arguments) {
  return "/schedules/" + meta::percent_encoded(arguments.operand(0));
}

std::string trigger_of(const Json& schedule) {
  return schedule.has("cron") ? fmt::format("{} ({})", schedule.text("cron"), schedule.text("zone"))
                              : "after " + schedule.text("after");
}

std::string next_of(const Json& schedule) {
  return schedule.flag("paused") ? "paused" : schedule.has("next") ? shown_time(schedule.text("next")) : "";
}

int report(const Arguments& arguments, const Json& schedule) {
  const std::string next = schedule.flag("paused") ? " It is paused."
                           : schedule.has("next")  ? fmt::format(" Next: {}.", next_of(schedule))
                                                   : "";
  const std::string words =
      fmt::format("{} runs {} as {}, {}{}.{}", schedule.text("name"), schedule.text("path"), schedule.text("user"),
                  schedule.has("cron") ? "at " : "", trigger_of(schedule), next);
  fmt::print("{}\n", arguments.has("json") ? schedule.dump() : printable(words));
  return 0;
}

int set(const Arguments& arguments) {
  if (arguments.has("cron") == arguments.has("after")) throw UsageError("give either --cron or --after");
  Client client = connect(arguments);
  Json request = run_request(arguments, 1, client.access());
  for (const char* name : {"cron", "zone", "after", "overlap", "missed", "mail", "webhook"}) {
    if (arguments.has(name)) request.set_text(name, *arguments.value(name));
  }
  for (std::string name : {"retries", "retry-after", "late-after"}) {
    const std::optional<int> count = arguments.count(name);
    std::ranges::replace(name, '-', '_');
    if (count) request.set_number(name, *count);
  }
  return report(arguments, client.send("PUT", resource_of(arguments), request));
}

int list(const Arguments& arguments) {
  const Client::Query query{{"path", meta::Path(arguments.operand(0, "/")).text()}};
  print_listing(arguments, connect(arguments).get("/schedules", query).objects("schedules"),
                {"NAME", "PATH", "WHEN", "NEXT", "USER", "ENVIRONMENT", "NOTE"}, [](const Json& each) {
                  return Row{each.text("name"), each.text("path"),        trigger_of(each), next_of(each),
                             each.text("user"), each.text("environment"), each.text("note")};
                });
  return 0;
}

int show(const Arguments& arguments) {
  const Json schedule = connect(arguments).get(resource_of(arguments));
  report(arguments, schedule);
  if (arguments.has("json")) return 0;
  for (const char* name : {"revision", "environment", "level", "overlap", "missed", "mail", "note"}) {
    if (!schedule.text(name).empty()) fmt::print("{:<14}{}\n", name, printable(schedule.text(name)));
  }
  for (const char* name : {"time_limit", "memory_limit", "retries", "retry_after", "late_after"}) {
    if (schedule.number(name) != 0) fmt::print("{:<14}{}\n", name, schedule.number(name));
  }
  for (const Json& input : schedule.objects("inputs")) {
    const std::string name = input.text("name").empty() ? "" : input.text("name") + "=";
    fmt::print("{:<14}{}\n", input.text("kind"),
               printable(name + (input.flag("sealed") ? "(sealed)" : input.text("value"))));
  }
  return 0;
}

int times(const Arguments& arguments) {
  const Client::Query query{{"cron", arguments.operand(0)}, {"zone", arguments.value("zone").value_or("UTC")}};
  for (const Json& each : connect(arguments).get("/cron", query).objects("times"))
    fmt::print("{}\n", shown_time(each.text("time")));
  return 0;
}

int remove(const Arguments& arguments) {
  connect(arguments).send("DELETE", resource_of(arguments));
  fmt::print("Removed the schedule {}.\n", printable(arguments.operand(0)));
  return 0;
}

constexpr Option zone_option{"zone", '\0', "ZONE",
                             "Whose clock the cron line means, such as Europe/Berlin; by default UTC"};

const CommandRegistration set_command({
    .name = "schedule set",
    .operands = "NAME PATH[@REV] [INPUT...]",
    .summary = "Add a schedule, or replace the one of that name",
    .details =
        "Its runs are yours. An INPUT is a parameter, as NAME=VALUE, or else an argument.\n\n"
        "  samovar schedule set nightly /sales/nightly.kjb --cron '30 2 * * *' --zone Europe/Berlin --retries 2\n"
        "  samovar schedule set report /sales/report.kjb --after /sales/nightly.kjb",
    .options = with_run_options(
        {{"cron", '\0', "LINE", "Minute, hour, day of the month, month and day of the week"},
         zone_option,
         {"after", '\0', "PATH", "Instead: whenever this succeeds on the server, in the same environment"},
         {"overlap", '\0', "RULE", "If the last run has not ended: skip (the default), wait or allow"},
         {"missed", '\0', "RULE", "If no server was there: run once (the default), or skip"},
         {"retries", '\0', "N", "Try a run that failed again, so many times"},
         {"retry-after", '\0', "SECONDS", "The first pause, which doubles each time; by default 60"},
         {"late-after", '\0', "SECONDS", "Send an alert if it has not ended so long after it was due"},
         {"mail", '\0', "ADDRESSES", "Whom to mail alerts to"},
         {"webhook", '\0', "URL", "Where to post alerts"},
         json_option,
         repo_option}),
    .run = set,
});

const CommandRegistration list_command({
    .name = "schedule list",
    .operands = "[PATH]",
    .summary = "List the schedules of an artifact, or of all below a directory",
    .options = {json_option, repo_option},
    .run = list,
});

const CommandRegistration show_command({
    .name = "schedule show",
    .operands = "NAME",
    .summary = "Show a schedule's settings",
    .options = {json_option, repo_option},
    .run = show,
});

const CommandRegistration times_command({
    .name = "schedule times",
    .operands = "LINE",
    .summary = "Show the next times of a cron line, on this machine's clock",
    .options = {zone_option, repo_option},
    .run = times,
});

const CommandRegistration pause_command({
    .name = "schedule pause",
    .operands = "NAME",
    .summary = "Keep a schedule from firing",
    .options = {repo_option},
    .run =
        [](const Arguments& arguments) {
          return report(arguments, connect(arguments).send("POST", resource_of(arguments) + "/pause"));
        },
});

const CommandRegistration continue_command({
    .name = "schedule continue",
    .operands = "NAME",
    .summary = "Let a paused schedule fire again, from its next time",
    .options = {repo_option},
    .run =
        [](const Arguments& arguments) {
          return report(arguments, connect(arguments).send("POST", resource_of(arguments) + "/continue"));
        },
});

const CommandRegistration remove_command({
    .name = "schedule remove",
    .operands = "NAME",
    .summary = "Remove a schedule. Its runs stay on record",
    .options = {repo_option},
    .run = remove,
});

}  // namespace
}  // namespace samovar::cli
