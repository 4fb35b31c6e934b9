#include "cli/program/remote.h"

namespace samovar::cli {
namespace {

/// The last in which it was there.
std::int64_t revision_before_deletion(Client& client, const meta::Path& path) {
  for (const Json& entry : client.get("/deleted", {{"path", path.text()}}).objects("entries")) {
    if (meta::Path(entry.text("path")) == path) return entry.number("revision") - 1;
  }
  throw UserError("{} is not among what is deleted: 'samovar ls --deleted' lists that", path.text());
}

int run(const Arguments& arguments) {
  const Place place(arguments.operand(0));
  if (arguments.has("deleted") != place.written_revision().empty()) {
    throw UsageError("say either which revision, as in {0}@3, or --deleted; 'samovar log {0}' lists the revisions",
                     place.path.text());
  }
  Client client = connect(arguments);
  const std::int64_t revision =
      arguments.has("deleted") ? revision_before_deletion(client, place.path) : *revision_of(client, place);
  commit(client, arguments, fmt::format("Restore {} from revision {}", place.path.text(), revision),
         {change("restore", place.path).set_number("revision", revision)});
  return 0;
}

const CommandRegistration registration({
    .name = "restore",
    .operands = "PATH[@REV]",
    .summary = "Bring back what was there at a past revision, as a new commit",
    .details = "Works for what was deleted, too. In a directory, what has been added since stays.",
    .options = {{"deleted", '\0', "", "Bring back PATH as it was when it was deleted"},
                dangling_option,
                message_option,
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
