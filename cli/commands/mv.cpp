#include "cli/program/remote.h"

namespace samovar::cli {
namespace {

bool is_directory(Client& client, const meta::Path& path) {
  Json page;
  finds([&] { page = client.get("/entries", {{"path", path.text()}, {"limit", "1"}}); });
  return page.object("entry").text("kind") == "directory";
}

int run(const Arguments& arguments) {
  const meta::Path from(arguments.operand(0));
  meta::Path to(arguments.operand(1));
  Client client = connect(arguments);
  // The two are equal when only the letter case is to change.
  if (arguments.operand(1).ends_with('/') || (to != from && is_directory(client, to))) to = to / from.name();
  commit(client, arguments, fmt::format("Move {} to {}", from.text(), to.text()),
         {change("move", from).set_text("to", to.text())});
  return 0;
}

const CommandRegistration registration({
    .name = "mv",
    .operands = "FROM TO",
    .summary = "Move or rename an artifact or directory, with its history",
    .details = "If TO is a directory, or ends in a slash, FROM goes into it. Nothing is overwritten.\n"
               "Calls to and from FROM are rewritten in the same commit. Those built from variables are only listed.",
    .options = {dangling_option, message_option, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
