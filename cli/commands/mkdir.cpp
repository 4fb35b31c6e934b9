#include <fmt/format.h>

#include "cli/program/remote.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  std::vector<Json> changes;
  for (const std::string& path : arguments.operands()) changes.push_back(change("mkdir", meta::Path(path)));
  Client client = connect(arguments);
  commit(client, arguments, fmt::format("Make {}", fmt::join(arguments.operands(), ", ")), changes);
  return 0;
}

const CommandRegistration registration({
    .name = "mkdir",
    .operands = "PATH...",
    .summary = "Make directories, with any parents that they lack",
    .options = {message_option, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
