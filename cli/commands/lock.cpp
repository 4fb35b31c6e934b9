#include "cli/program/remote.h"
#include "cli/program/table.h"

namespace samovar::cli {
namespace {

int list(const Arguments& arguments) {
  const Client::Query query{{"path", meta::Path(arguments.operand(0, "/")).text()}};
  const std::vector<Json> locks = connect(arguments).get("/locks", query).objects("locks");
  print_listing(arguments, locks, {"PATH", "OWNER", "SINCE", "NOTE"}, [](const Json& each) {
    return Row{each.text("path"), each.text("owner"), shown_time(each.text("time")), each.text("note")};
  });
  return 0;
}

int lock(const Arguments& arguments) {
  if (arguments.operands().empty() && arguments.has("note")) throw UsageError("PATH is missing");
  if (arguments.operands().empty() || arguments.has("list")) return list(arguments);
  const Json request =
      Json().set_text("path", arguments.operand(0)).set_text("note", arguments.value("note").value_or(""));
  const Json made = connect(arguments).send("POST", "/locks", request);
  fmt::print("{}\n", arguments.has("json") ? made.dump() : fmt::format("Locked {}.", made.text("path")));
  return 0;
}

int unlock(const Arguments& arguments) {
  const Json request = Json().set_text("path", arguments.operand(0)).set_flag("break", arguments.has("break"));
  try {
    const Json gone = connect(arguments).send("POST", "/unlock", request);
    fmt::print("Removed the lock of {} on {}.\n", gone.text("owner"), gone.text("path"));
  } catch (const ServerError& error) {
    if (error.code() != "conflict") throw;
    throw UserError("{}\nAn admin can remove it with --break.", error.what());
  }
  return 0;
}

const CommandRegistration lock_command({
    .name = "lock",
    .operands = "[PATH]",
    .summary = "Keep others from changing an artifact or directory, or list the locks",
    .details = "A lock lasts until 'unlock', however often you commit.\n\n"
               "  samovar lock /sales/nightly.kjb -m \"Reworking the load, until Friday\"",
    .options = {{"note", 'm', "TEXT", "What to tell those whom it stops"},
                {"list", 'l', "", "List the locks at, below or above PATH"},
                json_option,
                repo_option},
    .run = lock,
});

const CommandRegistration unlock_command({
    .name = "unlock",
    .operands = "PATH",
    .summary = "Give up a lock",
    .options = {{"break", '\0', "", "Remove another user's, as an admin"}, repo_option},
    .run = unlock,
});

}  // namespace
}  // namespace samovar::cli
