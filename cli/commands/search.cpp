#include <algorithm>
#include <utility>

#include "cli/program/remote.h"
#include "cli/terminal.h"

namespace samovar::cli {
namespace {

constexpr int usual_count = 200;
constexpr int max_page = 1000;

std::string line_of(const Json& match) {
  std::string line = match.text("path");
  if (!match.has("line")) return line;
  line += fmt::format(":{}: ", match.number("line"));
  if (match.has("node")) line += fmt::format("'{}' ", match.text("node"));
  if (match.has("setting")) line += match.text("setting") + ": ";
  line += match.text("text");
  std::ranges::replace(line, '\t', ' ');
  return line;
}

int run(const Arguments& arguments) {
  const int wanted = arguments.count("limit").value_or(usual_count);
  Client client = connect(arguments);
  Client::Query query = Place(arguments.operand(1, "/")).query(arguments);
  query["text"] = arguments.operand(0);
  int found = 0;
  bool more = true;
  for (std::string last_path; more && found < wanted;) {
    query["limit"] = std::to_string(std::min(wanted - found, max_page));
    const Json page = client.get("/search", query);
    for (const Json& match : page.objects("matches")) {
      const bool is_first = std::exchange(last_path, match.text("path")) != match.text("path");
      if (is_first) ++found;
      if (!arguments.has("paths")) {
        fmt::print("{}\n", arguments.has("json") ? match.dump() : printable(line_of(match)));
      } else if (is_first) {
        fmt::print("{}\n", arguments.has("json") ? Json().set_text("path", last_path).dump() : last_path);
      }
    }
    more = page.has("next");
    query["after"] = page.text("next");
    query["revision"] = std::to_string(page.number("revision"));
  }
  if (found == 0) fmt::print(stderr, "Nothing matches.\n");
  if (more && !arguments.has("limit")) fmt::print(stderr, "Stopped after {} artifacts; -n shows more.\n", wanted);
  return 0;
}

const CommandRegistration registration({
    .name = "search",
    .operands = "TEXT [PATH[@REV]]",
    .summary = "Find a text in names, settings, SQL and notes",
    .details = "TEXT is found inside words too, in any letter case and any script. Passwords are never searched.\n\n"
               "  samovar search 'from orders' /sales",
    .options = {{"paths", 'l', "", "Print only the path of each artifact that matches"},
                {"limit", 'n', "COUNT", "Stop after this many artifacts (default: 200)"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
