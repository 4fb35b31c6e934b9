#include "cli/program/remote.h"
#include "cli/program/table.h"

namespace samovar::cli {
namespace {

std::string name_of(const Json& version) {
  return fmt::format("{}@{} (version {})", version.text("path"), version.number("revision"), version.number("version"));
}

int run(const Arguments& arguments) {
  const bool is_meant = arguments.has("yes");
  Client client = connect(arguments);
  const Place place(arguments.operand(0));
  Json request = Json().set_text("path", place.path.text()).set_flag("dry_run", !is_meant);
  request.set_text("reason", arguments.value("message").value_or(""));
  if (const auto revision = revision_of(client, place)) request.set_number("revision", *revision);
  const Json reply = client.send("POST", "/purges", request);

  const std::vector<Json> versions = reply.objects("versions");
  print_listing(arguments, versions, {}, [&](const Json& version) {
    return Row{is_meant ? "purged" : "would purge", name_of(version)};
  });
  for (const Json& copy : reply.objects("copies")) {
    fmt::print(stderr, "warning: {} has the same bytes, and keeps them\n", name_of(copy));
  }
  if (!is_meant)
    throw UserError("nothing was purged. It cannot be undone: to go ahead, add --yes and -m with the reason");
  if (!reply.flag("scrubbed")) {
    fmt::print(stderr, "warning: a long read keeps the bytes in SQLite's files until the server is next stopped\n");
  }
  fmt::print(stderr, "Purged {}. Backups and working folders keep their copies.\n",
             counted(std::ssize(versions), "version"));
  return 0;
}

const CommandRegistration registration({
    .name = "purge",
    .operands = "PATH[@REV]",
    .summary = "Erase for good what should never have been committed",
    .details = "PATH@REV erases the content that an artifact had then; commit a clean version first.\n"
               "PATH erases all versions of a deleted artifact, or of all that a deleted directory held.\n"
               "Without --yes, it only lists them.",
    .options =
        {{"yes", '\0', "", "Do it"}, {"message", 'm', "TEXT", "Why, for the audit trail"}, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
