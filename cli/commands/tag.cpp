#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "meta/release_name.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

std::string resource_of(const std::string& tag) { return "/tags/" + meta::percent_encoded(tag); }

Row row_of(const Json& move) {
  return {move.text("name"),
          move.text("path"),
          std::to_string(move.number("revision")),
          move.text("action"),
          shown_time(move.text("time")),
          move.text("author"),
          subject_line(move)};
}

int print_moves(const Arguments& arguments, const std::vector<Json>& moves) {
  print_listing(arguments, moves, {"TAG", "DIRECTORY", "REVISION", "MOVE", "TIME", "AUTHOR", "MESSAGE"}, row_of);
  return 0;
}

int move_tag(const Arguments& arguments, std::string_view action, const std::string& tag, const Place& place) {
  if (action != "set" && !place.written_revision().empty()) throw UsageError("DIRECTORY takes no revision here");
  Client client = connect(arguments);
  Json request = change(action, place.path).set_text("message", arguments.value("message").value_or(""));
  if (const std::optional<std::int64_t> revision = revision_of(client, place))
    request.set_number("revision", *revision);
  const Json move = client.send("POST", resource_of(tag), request);
  if (arguments.has("json")) {
    fmt::print("{}\n", move.dump());
  } else {
    fmt::print("{}@{} {} revision {}.\n", move.text("path"), move.text("name"),
               action == "remove" ? "is removed; it was" : "is now", move.number("revision"));
  }
  return 0;
}

int set(const Arguments& arguments) {
  return move_tag(arguments, "set", arguments.operand(0), Place(arguments.operand(1)));
}

int promote(const Arguments& arguments) {
  Place place(arguments.operand(2));
  if (!place.written_revision().empty()) throw UsageError("DIRECTORY takes no revision here");
  place.tag = arguments.operand(0);
  if (!meta::is_release_name(place.tag)) throw UsageError("FROM must be a tag");
  return move_tag(arguments, "set", arguments.operand(1), place);
}

int roll_back(const Arguments& arguments) {
  return move_tag(arguments, "rollback", arguments.operand(0), Place(arguments.operand(1)));
}

int remove_tag(const Arguments& arguments) {
  return move_tag(arguments, "remove", arguments.operand(0), Place(arguments.operand(1)));
}

int list(const Arguments& arguments) {
  return print_moves(arguments, connect(arguments).get("/tags", {{"path", arguments.operand(0, "/")}}).objects("tags"));
}

int show_moves(const Arguments& arguments) {
  const Json reply = connect(arguments).get(resource_of(arguments.operand(0)), {{"path", arguments.operand(1)}});
  return print_moves(arguments, reply.objects("moves"));
}

const CommandRegistration set_command({
    .name = "tag set",
    .operands = "TAG DIRECTORY[@REV]",
    .summary = "Name a revision of a directory, by default the newest",
    .details = "Afterwards PATH@TAG works for all in the directory. To compare two releases:\n\n"
               "  samovar diff /sales@prod /sales@test",
    .options = {message_option, json_option, repo_option},
    .run = set,
});

const CommandRegistration promote_command({
    .name = "tag promote",
    .operands = "FROM TO DIRECTORY",
    .summary = "Move the tag TO to the revision of the tag FROM",
    .details = "  samovar tag promote test prod /sales -m \"March release\"",
    .options = {message_option, json_option, repo_option},
    .run = promote,
});

const CommandRegistration rollback_command({
    .name = "tag rollback",
    .operands = "TAG DIRECTORY",
    .summary = "Move a tag back to where it was before",
    .details = "Each rollback goes one release further back. Shared connections stay as they are now.",
    .options = {message_option, json_option, repo_option},
    .run = roll_back,
});

const CommandRegistration remove_command({
    .name = "tag remove",
    .operands = "TAG DIRECTORY",
    .summary = "Remove a tag, but not the record of its moves",
    .options = {message_option, json_option, repo_option},
    .run = remove_tag,
});

const CommandRegistration list_command({
    .name = "tag list",
    .operands = "[PATH]",
    .summary = "List the tags at, below or above a path",
    .options = {json_option, repo_option},
    .run = list,
});

const CommandRegistration log_command({
    .name = "tag log",
    .operands = "TAG DIRECTORY",
    .summary = "Show who moved a tag where, the newest first",
    .options = {json_option, repo_option},
    .run = show_moves,
});

}  // namespace
}  // namespace samovar::cli
