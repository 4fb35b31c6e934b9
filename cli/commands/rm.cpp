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
  commit(client, arguments, fmt::format("Delete {}", fmt::join(arguments.operands(), ", ")), changes);
  return 0;
}

const CommandRegistration registration({
    .name = "rm",
    .operands = "PATH...",
    .summary = "Delete artifacts or directories, which 'restore' can bring back",
    .details = "What is still called, or is a connection that something is bound to, is not deleted unless forced.",
    .options = {{"recursive", 'r', "", "Delete a directory with all that it holds"},
                dangling_option,
                message_option,
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
