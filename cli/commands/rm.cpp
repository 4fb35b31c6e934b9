#include <fmt/format.h>

#include "cli/program/remote.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  std::vector<Json> changes;
  for (const std::string& path : arguments.operands()) {
    changes.push_back(change("delete", meta::Path(path)).set_flag("recursive", arguments.has("recursive")));
  }
  Client client = connect(arguments);
  try {
    commit(client, arguments, fmt::format("Delete {}", fmt::join(arguments.operands(), ", ")), changes);
  } catch (const ServerError& error) {
    if (!error.has_problem("not_empty")) throw;
    throw UserError("{}\nWith -r, a directory is deleted with all that it holds.", error.what());
  }
  return 0;
}

const CommandRegistration registration({
    .name = "rm",
    .operands = "PATH...",
    .summary = "Delete artifacts or directories, which 'restore' can bring back",
    .options =
        {{"recursive", 'r', "", "Delete a directory with all that it holds"}, message_option, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
