#include <algorithm>

#include "cli/program/table.h"
#include "cli/working/node_history.h"

namespace samovar::cli {
namespace {

Row row_of(const Json& node) {
  if (!node.has("revision"))
    return {node.text("name"), node.text("type"), "", "", "", "(before the history that you may read)"};
  return {
      node.text("name"),   node.text("type"), std::to_string(node.number("revision")), shown_time(node.text("time")),
      node.text("author"), subject_line(node)};
}

bool is_edit(const meta::Change& change) {
  return change.action != meta::Change::Action::layout && change.action != meta::Change::Action::renamed;
}

int run(const Arguments& arguments) {
  NodeHistory history(arguments);
  std::vector<std::string> names(history.nodes().size());
  std::ranges::transform(history.nodes(), names.begin(), &NodeHistory::Node::name);
  std::map<std::string, Json> commits;
  history.walk(names, [&](const std::string& name, const Json& commit, const std::vector<meta::Change>& changes) {
    if (std::ranges::none_of(changes, is_edit)) return true;
    commits[name] = commit;
    return false;
  });
  std::vector<Json> nodes(names.size());
  std::ranges::transform(history.nodes(), nodes.begin(), [&](const NodeHistory::Node& node) {
    return commits[node.name].set_text("name", node.name).set_text("type", node.type);
  });
  print_listing(arguments, nodes, {"NAME", "TYPE", "REVISION", "TIME", "AUTHOR", "MESSAGE"}, row_of);
  return 0;
}

const CommandRegistration registration({
    .name = "blame",
    .operands = "PATH[@REV]",
    .summary = "Show who last changed each step or entry",
    .details =
        "It looks past a move of the document, and past a step being renamed or dragged. For all the changes of\n"
        "one step, use: samovar log --step NAME PATH",
    .options = {json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
