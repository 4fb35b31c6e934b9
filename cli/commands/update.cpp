#include "cli/working/update.h"

#include "cli/program/remote.h"
#include "cli/program/table.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  WorkingFolder folder = WorkingFolder::open();
  Client client = connect(folder, arguments);
  Client::Query query{{"path", folder.directory.text()}};
  if (arguments.has("to")) query["revision"] = *arguments.value("to");
  const Scope scope(client, query);
  if (const int conflicts = print_outcomes(update_folder(folder, client, scope), arguments); conflicts > 0) {
    throw UserError("conflicts in {}, left as you had it: see 'samovar resolve --help'", counted(conflicts, "file"));
  }
  if (!arguments.has("json")) fmt::print("At revision {}.\n", scope.revision);
  return 0;
}

const CommandRegistration registration({
    .name = "update",
    .operands = "",
    .summary = "Bring the server's changes into the working folder",
    .details = "They are merged with yours. A file that has a conflict stays as it is until you resolve it.",
    .options = {{"to", '\0', "REV", "A revision or a tag, instead of the newest"}, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
