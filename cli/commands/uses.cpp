#include <set>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/terminal.h"

namespace samovar::cli {
namespace {

constexpr std::string_view max_uses = "100000";

/// How to tell of one role.
struct Wording {
  std::string_view verb;
  std::string_view shape;  ///< Of the thing, in Graphviz.
  bool points_at_thing = false;
};

Wording wording_of(const std::string& role) {
  static const std::map<std::string_view, Wording> wordings{
      {"connection", {"uses connection", "hexagon"}},        {"table read", {"reads table", "cylinder"}},
      {"table written", {"writes table", "cylinder", true}}, {"file read", {"reads file", "note"}},
      {"file written", {"writes file", "note", true}},       {"variable", {"uses variable", "ellipse"}},
      {"variable set", {"sets variable", "ellipse", true}},
  };
  const auto found = wordings.find(role);
  return found != wordings.end() ? found->second : Wording{"calls", "box", true};
}

std::string in_quotes(std::string_view text) {
  std::string escaped = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return escaped + '"';
}

/// Arrows follow the data, and go from a caller to its callee.
void print_graph(const std::vector<Json>& uses) {
  std::set<std::string> nodes;
  std::set<std::string> edges;
  const auto node = [&](std::string_view shape, const std::string& name) {
    std::string id = in_quotes(fmt::format("{} {}", shape, name));
    nodes.insert(fmt::format("{} [shape={}, label={}]", id, shape, in_quotes(name)));
    return id;
  };
  for (const Json& use : uses) {
    const Wording wording = wording_of(use.text("role"));
    std::string from = node(wording.shape, use.text("thing"));
    std::string to = node("box", use.text("path"));
    if (wording.points_at_thing) std::swap(from, to);
    edges.insert(fmt::format("{} -> {} [label={}]", from, to, in_quotes(use.text("node"))));
  }
  fmt::print("digraph uses {{\n  rankdir=LR\n");
  for (const std::string& line : nodes) fmt::print("  {}\n", line);
  for (const std::string& line : edges) fmt::print("  {}\n", line);
  fmt::print("}}\n");
}

Row row_of(const Json& use) {
  const std::string connection = use.has("connection") ? " on " + use.text("connection") : "";
  return {use.text("path"), use.text("node"), std::string(wording_of(use.text("role")).verb),
          use.text("target") + connection};
}

int run(const Arguments& arguments) {
  Client::Query query;
  std::size_t named = arguments.operands().size();
  if (named > 0) query = Place(arguments.operand(0)).query(arguments);
  for (const char* kind : {"connection", "table", "file", "variable"}) {
    if (!arguments.has(kind)) continue;
    query[kind] = *arguments.value(kind);
    ++named;
  }
  if (named != 1) throw UsageError("name exactly one PATH, --connection, --table, --file or --variable");
  if (arguments.has("dot") && arguments.has("json")) throw UsageError("--dot and --json do not go together");
  if (const auto revision = arguments.value("revision")) query["revision"] = *revision;
  if (arguments.has("downstream")) query["downstream"] = "true";
  query["limit"] = max_uses;

  const Json reply = connect(arguments).get("/uses", query);
  const std::vector<Json> uses = reply.objects("uses");
  if (arguments.has("dot")) {
    print_graph(uses);
  } else {
    print_listing(arguments, uses, {"ARTIFACT", "STEP OR ENTRY", "USE", "AS WRITTEN"}, row_of);
  }
  if (uses.empty()) fmt::print(stderr, "No use was found.\n");
  if (reply.flag("truncated")) throw UserError("the list is cut short at {} uses", max_uses);
  return 0;
}

const CommandRegistration registration({
    .name = "uses",
    .operands = "[PATH[@REV]]",
    .summary = "Show who calls, reads or writes something, and what lies downstream",
    .details = "PATH is a transformation, job, shared connection or file in the repository.\n\n"
               "  samovar uses /sales/load.ktr\n"
               "  samovar uses --table sales.orders --downstream --dot | dot -Tsvg > orders.svg",
    .options = {{"connection", '\0', "NAME", "Any connection of this name, shared or a file's own"},
                {"table", '\0', "NAME", "A table, named in a setting or inside SQL"},
                {"file", '\0', "NAME", "A file that is read or written"},
                {"variable", '\0', "NAME", "A variable or parameter"},
                {"downstream", 'd', "", "Follow the data: who reads it, what they write, and so on"},
                {"revision", '\0', "REV", "As of this revision, or tag of the root"},
                {"dot", '\0', "", "Print a graph for Graphviz"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
