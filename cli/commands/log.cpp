#include <algorithm>
#include <limits>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/terminal.h"
#include "cli/working/changes.h"
#include "cli/working/node_history.h"

namespace samovar::cli {
namespace {

Row row_of(const Json& commit) {
  Row row{std::to_string(commit.number("revision")), shown_time(commit.text("time")), commit.text("author")};
  if (commit.has("change")) {
    const Json what = commit.object("change");
    row.push_back(fmt::format("v{} {}{}", what.number("version"), what.text("action"),
                              what.has("from") ? " from " + what.text("from") : ""));
  }
  row.push_back(subject_line(commit));
  return row;
}

int log_of_node(const Arguments& arguments) {
  if (arguments.operands().empty()) throw UsageError("--step needs a PATH");
  int wanted = arguments.count("limit").value_or(std::numeric_limits<int>::max());
  NodeHistory(arguments).walk(
      {*arguments.value("step")}, [&](const std::string& /*node*/, Json commit, const auto& changes) {
        if (arguments.has("json")) {
          fmt::print("{}\n", commit.set_objects("changes", as_json(changes)).dump());
        } else {
          fmt::print("{}  {}  {}  {}\n", commit.number("revision"), shown_time(commit.text("time")),
                     printable(commit.text("author")), printable(subject_line(commit)));
          print_changes(changes);
        }
        return --wanted > 0;
      });
  return 0;
}

int run(const Arguments& arguments) {
  if (arguments.has("step")) return log_of_node(arguments);
  const std::size_t wanted = arguments.count("limit").value_or(std::numeric_limits<int>::max());
  const Client::Query query = Place(arguments.operand(0, "/")).query(arguments);
  const std::vector<Json> commits = connect(arguments).newest("/history", "commits", query, wanted).items;
  Row headings{"REVISION", "TIME", "AUTHOR", "MESSAGE"};
  if (!commits.empty() && commits.front().has("change")) headings.insert(headings.end() - 1, "CHANGE");
  print_listing(arguments, commits, headings, row_of);
  return 0;
}

const CommandRegistration registration({
    .name = "log",
    .operands = "[PATH[@REV]]",
    .summary = "Show the commits that changed an artifact or directory",
    .details = "The newest comes first. An artifact's history follows its moves, and outlives its deletion.",
    .options = {{"limit", 'n', "COUNT", "Show no more than this many"},
                {"step", '\0', "NAME", "Show how this step or entry changed, through its renames"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
