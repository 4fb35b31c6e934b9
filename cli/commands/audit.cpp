#include <algorithm>
#include <ctime>

#include "cli/program/remote.h"
#include "cli/program/table.h"

namespace samovar::cli {
namespace {

constexpr int usual_count = 100;

/// Seconds since 1970, from a local time as the listing shows it.
std::string seconds_of(const std::string& time) {
  for (const char* format : {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"}) {
    std::tm parts{};
    parts.tm_isdst = -1;
    const char* end = strptime(time.c_str(), format, &parts);
    if (end != nullptr && *end == '\0') return std::to_string(std::mktime(&parts));
  }
  throw UsageError("'{}' is not a time like 2026-03-01 or '2026-03-01 09:30'", time);
}

Row row_of(const Json& event) {
  const std::string revision = event.has("revision") ? fmt::format("@{}", event.number("revision")) : "";
  const bool is_local = event.text("user").empty();
  return {shown_time(event.text("time")),         is_local ? "(server)" : event.text("user"),
          is_local ? "-" : event.text("address"), event.text("action"),
          event.text("subject") + revision,       event.text("detail")};
}

int run(const Arguments& arguments) {
  Client::Query query;
  if (!arguments.operands().empty()) query["path"] = arguments.operand(0);
  for (const char* name : {"user", "action"}) {
    if (const auto value = arguments.value(name)) query[name] = *value;
  }
  for (const char* name : {"since", "until"}) {
    if (const auto value = arguments.value(name)) query[name] = seconds_of(*value);
  }
  const std::size_t wanted = arguments.count("limit").value_or(usual_count);
  const auto [events, more] = connect(arguments).newest("/audit", "events", query, wanted);
  print_listing(arguments, events, {"TIME", "USER", "FROM", "ACTION", "SUBJECT", "DETAIL"}, row_of);
  if (more && !arguments.has("limit")) fmt::print(stderr, "These are the newest {}; -n shows more.\n", wanted);
  return 0;
}

const CommandRegistration registration({
    .name = "audit",
    .operands = "[PATH]",
    .summary = "Show logins, writes, grants, account changes and reads of secrets",
    .details = "The newest comes first. With PATH, only what was done at or below it.\n\n"
               "  samovar audit /sales --action secrets --since 2026-03-01",
    .options = {{"user", '\0', "USER", "Only what this user did"},
                {"action", '\0', "ACTION", "Only this action, such as login.failed, or this family, such as grant"},
                {"since", '\0', "TIME", "From this local date or time on"},
                {"until", '\0', "TIME", "Before this local date or time"},
                {"limit", 'n', "COUNT", "Show no more than this many (default: 100)"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
