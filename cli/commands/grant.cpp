#include <fmt/format.h>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

void print_grants(const Arguments& arguments, const Json& reply) {
  print_listing(arguments, reply.objects("grants"), {"WHO", "KIND", "RIGHTS", "ON"}, [](const Json& grant) {
    return Row{grant.text("who"), grant.text("kind"), fmt::format("{}", fmt::join(grant.texts("rights"), ",")),
               grant.text("path")};
  });
}

/// Shows all that then holds there, since a right that is revoked may still come from above or from a group.
int change_grant(const Arguments& arguments, std::string_view resource) {
  const std::string list = arguments.operand(1) == "all" ? "read,write,run,secrets,admin" : arguments.operand(1);
  std::vector<std::string> rights;
  for (const std::string_view right : meta::split(list, ',')) rights.emplace_back(meta::trimmed(right));
  const Json request =
      Json().set_text("who", arguments.operand(0)).set_texts("rights", rights).set_text("path", arguments.operand(2));
  const Json reply = connect(arguments).send("POST", resource, request);
  if (!arguments.has("json")) {
    fmt::print("On {}, {} now has{}\n", arguments.operand(2), arguments.operand(0),
               reply.objects("grants").empty() ? " no right." : ":");
  }
  print_grants(arguments, reply);
  return 0;
}

int list(const Arguments& arguments) {
  Client::Query query{{"path", arguments.operand(0, "/")}};
  if (arguments.has("recursive") || arguments.operands().empty()) query["recursive"] = "true";
  if (const auto who = arguments.value("who")) query["who"] = *who;
  print_grants(arguments, connect(arguments).get("/grants", query));
  return 0;
}

const CommandRegistration grant_command({
    .name = "grant",
    .operands = "USER|GROUP RIGHTS DIRECTORY",
    .summary = "Give rights on a directory and all below it",
    .details = "RIGHTS is any of read, write, run, secrets and admin, joined by commas; or all.\n\n"
               "  samovar grant analysts read,write /sales",
    .options = {json_option, repo_option},
    .run = [](const Arguments& arguments) { return change_grant(arguments, "/grants"); },
});

const CommandRegistration revoke_command({
    .name = "revoke",
    .operands = "USER|GROUP RIGHTS DIRECTORY",
    .summary = "Take back rights that were given on a directory",
    .details = "RIGHTS is as for grant. A right that was given further up, or to a group, is revoked there.",
    .options = {json_option, repo_option},
    .run = [](const Arguments& arguments) { return change_grant(arguments, "/revocations"); },
});

const CommandRegistration rights_command({
    .name = "rights",
    .operands = "[PATH]",
    .summary = "Show who may do what at a path, or else every grant",
    .details = "Where you are no admin, you see only your own grants and your groups'.",
    .options = {{"recursive", 'R', "", "Add the grants on the directories below"},
                {"who", '\0', "NAME", "Only those of a group, or of a user and their groups"},
                json_option,
                repo_option},
    .run = list,
});

}  // namespace
}  // namespace samovar::cli
