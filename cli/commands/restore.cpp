#include "cli/program/remote.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  const Place place(arguments.operand(0));
  if (!place.revision)
    throw UsageError("say which revision, as in {0}@3; 'samovar log {0}' lists them", place.path.text());
  Client client = connect(arguments);
  commit(client, arguments, fmt::format("Restore {} from revision {}", place.path.text(), *place.revision),
         {change("restore", place.path).set_number("revision", *place.revision)});
  return 0;
}

const CommandRegistration registration({
    .name = "restore",
    .operands = "PATH@REV",
    .summary = "Bring back what was there at a past revision, as a new commit",
    .details = "Works for what was deleted, too. In a directory, what has been added since stays.",
    .options = {message_option, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
