#include <fmt/format.h>
#include <unistd.h>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

std::string resource_of(const std::string& user) { return "/users/" + meta::percent_encoded(user); }

std::string rights_of(const Json& user) {
  const std::vector<std::string> rights = user.texts("rights");
  return rights.empty() ? "none" : fmt::format("{}", fmt::join(rights, ","));
}

std::vector<std::string> parse_rights(std::string_view list) {
  std::vector<std::string> rights;
  if (list == "none") return rights;
  for (const std::string_view right : meta::split(list, ',')) rights.emplace_back(meta::trimmed(right));
  return rights;
}

std::string read_new_password(const std::string& user) {
  std::string password = read_password(fmt::format("New password of {}: ", user));
  if (isatty(STDIN_FILENO) != 0 && read_password("The same again: ") != password) throw UserError("the two differ");
  return password;
}

int list(const Arguments& arguments) {
  const std::vector<Json> users = connect(arguments).get("/users").objects("users");
  print_listing(arguments, users, {"NAME", "RIGHTS", "PASSWORD", "CREATED"}, [](const Json& user) {
    return Row{user.text("name"), rights_of(user), user.flag("has_password") ? "set" : "none",
               shown_time(user.text("created"))};
  });
  return 0;
}

int add(const Arguments& arguments) {
  Client client = connect(arguments);
  Json request = Json().set_text("name", arguments.operand(0));
  if (const auto rights = arguments.value("rights")) request.set_texts("rights", parse_rights(*rights));
  if (!arguments.has("no-password")) request.set_text("password", read_new_password(arguments.operand(0)));
  const Json user = client.send("POST", "/users", request);
  fmt::print("Added {}, with the rights: {}.\n", user.text("name"), rights_of(user));
  return 0;
}

int set_password(const Arguments& arguments) {
  Client client = connect(arguments);
  Json request;
  std::string user = arguments.operand(0);
  if (user.empty()) {
    user = client.get("/head").text("user");
    request.set_text("current_password", read_password(fmt::format("Current password of {}: ", user)));
  }
  client.send("PATCH", resource_of(user), request.set_text("password", read_new_password(user)));
  fmt::print("Changed the password of {}. Logins and tokens made with the old one no longer work elsewhere.\n", user);
  return 0;
}

int set_rights(const Arguments& arguments) {
  const Json request = Json().set_texts("rights", parse_rights(arguments.operand(1)));
  const Json user = connect(arguments).send("PATCH", resource_of(arguments.operand(0)), request);
  fmt::print("{} now has the rights: {}.\n", user.text("name"), rights_of(user));
  return 0;
}

int remove(const Arguments& arguments) {
  connect(arguments).send("DELETE", resource_of(arguments.operand(0)));
  fmt::print("Removed {}.\n", arguments.operand(0));
  return 0;
}

const CommandRegistration list_command({
    .name = "user list",
    .summary = "List the users",
    .options = {json_option, repo_option},
    .run = list,
});

const CommandRegistration add_command({
    .name = "user add",
    .operands = "USER",
    .summary = "Add a user",
    .details = "The password is asked for, or read as a line of input.\n\n"
               "  samovar user add maria --rights read,write,secrets",
    .options = {{"rights", '\0', "LIST", "Any of read, write, run, secrets, admin (default: read)"},
                {"no-password", '\0', "", "The user is to have only tokens"},
                repo_option},
    .run = add,
});

const CommandRegistration password_command({
    .name = "user password",
    .operands = "[USER]",
    .summary = "Change your password, or as an admin another's",
    .details = "Passwords are asked for, or read as lines of input: without USER, your current one and then the new.",
    .options = {repo_option},
    .run = set_password,
});

const CommandRegistration rights_command({
    .name = "user rights",
    .operands = "USER LIST",
    .summary = "Replace a user's rights",
    .details = "LIST is any of read, write, run, secrets and admin, joined by commas; or none.\n"
               "To run with pan or kitchen takes read, and secrets for what holds a password.",
    .options = {repo_option},
    .run = set_rights,
});

const CommandRegistration remove_command({
    .name = "user remove",
    .operands = "USER",
    .summary = "Remove a user and their tokens; their commits stay",
    .options = {repo_option},
    .run = remove,
});

}  // namespace
}  // namespace samovar::cli
