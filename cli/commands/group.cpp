#include <fmt/format.h>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

std::string resource_of(const Arguments& arguments) { return "/groups/" + meta::percent_encoded(arguments.operand(0)); }

std::vector<std::string> users_of(const Arguments& arguments) {
  return {arguments.operands().begin() + 1, arguments.operands().end()};
}

std::string members_of(const Json& group) {
  const std::vector<std::string> members = group.texts("members");
  return members.empty() ? "nobody" : fmt::format("{}", fmt::join(members, ", "));
}

int report(const Json& group) {
  fmt::print("In the group {}: {}.\n", group.text("name"), members_of(group));
  return 0;
}

int list(const Arguments& arguments) {
  print_listing(arguments, connect(arguments).get("/groups").objects("groups"), {"GROUP", "MEMBERS"},
                [](const Json& group) {
                  return Row{group.text("name"), members_of(group)};
                });
  return 0;
}

int add(const Arguments& arguments) {
  const Json request = Json().set_text("name", arguments.operand(0)).set_texts("members", users_of(arguments));
  return report(connect(arguments).send("POST", "/groups", request));
}

int change_members(const Arguments& arguments, std::string_view how) {
  return report(connect(arguments).send("PATCH", resource_of(arguments), Json().set_texts(how, users_of(arguments))));
}

int remove(const Arguments& arguments) {
  connect(arguments).send("DELETE", resource_of(arguments));
  fmt::print("Removed the group {}, and its grants.\n", arguments.operand(0));
  return 0;
}

const CommandRegistration list_command({
    .name = "group list",
    .summary = "List the groups and their members",
    .options = {json_option, repo_option},
    .run = list,
});

const CommandRegistration add_command({
    .name = "group add",
    .operands = "GROUP [USER...]",
    .summary = "Add a group, with any first members",
    .options = {repo_option},
    .run = add,
});

const CommandRegistration join_command({
    .name = "group join",
    .operands = "GROUP USER...",
    .summary = "Put users in a group",
    .options = {repo_option},
    .run = [](const Arguments& arguments) { return change_members(arguments, "join"); },
});

const CommandRegistration leave_command({
    .name = "group leave",
    .operands = "GROUP USER...",
    .summary = "Take users out of a group",
    .options = {repo_option},
    .run = [](const Arguments& arguments) { return change_members(arguments, "leave"); },
});

const CommandRegistration remove_command({
    .name = "group remove",
    .operands = "GROUP",
    .summary = "Remove a group and its grants",
    .options = {repo_option},
    .run = remove,
});

}  // namespace
}  // namespace samovar::cli
