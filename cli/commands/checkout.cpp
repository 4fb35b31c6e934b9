#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/working/update.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  const std::filesystem::path root = arguments.operand(1);
  if (exists(root) && !(is_directory(root) && is_empty(root)))
    throw UserError("{} is not an empty folder", root.string());
  Client client = connect(arguments);
  Client::Query query = Place(arguments.operand(0)).query(arguments);
  const Scope scope(client, query);
  scope.refuse_clashes();

  WorkingFolder folder(root, client.access().url, scope.directory, arguments.has(secrets_option.name));
  // One request for all that the update would fetch one by one.
  query["revision"] = std::to_string(scope.revision);
  client.export_records(query, [&](const Json& entry, std::optional<std::string_view> bytes) {
    if (bytes) folder.store(version_of_entry(entry), *bytes);
  });
  std::vector<Outcome> outcomes = update_folder(folder, client, scope);
  std::erase_if(outcomes, [](const Outcome& outcome) { return !outcome.is_conflict(); });
  fmt::print("Checked out {} of revision {} to {}.\n", counted(std::ssize(folder.files), "file"), scope.revision,
             root.string());
  return print_outcomes(outcomes, arguments) > 0 ? 1 : 0;
}

const CommandRegistration registration({
    .name = "checkout",
    .operands = "DIRECTORY[@REV] FOLDER",
    .summary = "Make a working folder, which Spoon can open as a file repository",
    .details =
        "The files keep their full paths, and the connections in scope are at the root. Passwords are placeholders,\n"
        "unless --with-secrets is given.\n\n"
        "  samovar checkout /sales ~/work/sales",
    .options = {secrets_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
