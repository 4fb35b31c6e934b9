#include <algorithm>
#include <array>
#include <filesystem>

#include <unistd.h>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/terminal.h"
#include "engine/runtime/environment.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

using engine::environment;

std::string token_name() {
  std::array<char, 64> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("login on {:.40}", host.data());
}

auto find_login(std::vector<Login>& logins, std::string_view name) {
  return std::ranges::find(logins, meta::name_key(name), [](const Login& login) { return meta::name_key(login.name); });
}

/// A token that was handed to `login` may be in use elsewhere, so only one that `login` made is revoked.
void revoke(const Login& login) {
  try {
    if (login.owns_token) Client(login.access).send("POST", "/logout");
  } catch (const UserError& error) {
    fmt::print(stderr, "warning: the old token of '{}' was not revoked: {}\n", login.name, error.what());
  }
}

int list_logins(const Arguments& arguments) {
  std::vector<Json> items;
  for (const Login& login : saved_logins()) {
    items.push_back(Json()
                        .set_text("name", login.name)
                        .set_text("user", login.access.user)
                        .set_text("url", login.access.url)
                        .set_text("environment", login.access.environment));
  }
  if (items.empty()) fmt::print(stderr, "There is no login yet: use 'samovar login URL'.\n");
  print_listing(arguments, items, {"NAME", "USER", "ENVIRONMENT", "SERVER"}, [](const Json& item) {
    return Row{item.text("name"), item.text("user"), item.text("environment"), item.text("url")};
  });
  return 0;
}

Login obtain_login(const Arguments& arguments, const std::string& name) {
  Access access{.url = arguments.operand(0), .user = arguments.value("user").value_or(environment("SAMOVAR_USER"))};
  const std::string ca_file = arguments.value("ca").value_or(environment("SAMOVAR_CA_FILE"));
  if (!ca_file.empty()) access.ca_file = std::filesystem::absolute(ca_file);
  if (Client(access).is_exposed())
    fmt::print(stderr, "warning: without https, others on the network can read passwords\n");

  const Access known = with_environment({.url = access.url});
  if (!known.token.empty() && !arguments.has("user")) {
    access.token = known.token;
    access.user = Client(access).get("/head").text("user");
    return {name, access};
  }
  if (access.user.empty()) access.user = ask("User: ").value_or("");
  if (access.user.empty()) throw UsageError("say who you are with --user");
  access.password = known.password ? *known.password : read_password(fmt::format("Password of {}: ", access.user));
  access.token = Client(access).log_in_as(token_name()).text("token");
  access.password.reset();
  return {name, access, true};
}

/// A misspelt name is better found now than by tonight's run.
void require_environment(const Access& access) {
  if (access.environment.empty()) return;
  try {
    Client(access).get("/environments/" + meta::percent_encoded(access.environment));
  } catch (const ServerError& error) {
    // One may run in an environment that one cannot read.
    if (error.code() != "forbidden") throw;
  }
}

std::string where_runs_are(const Login& login) {
  const std::string& name = login.access.environment;
  return fmt::format("Runs with -rep={} are in {}.\n", login.name,
                     name.empty() ? "no environment" : "the environment " + name);
}

int change_environment(const Arguments& arguments) {
  std::vector<Login> logins = saved_logins();
  const auto login = arguments.has("name") ? find_login(logins, *arguments.value("name")) : logins.begin();
  if (login == logins.end()) throw UserError("there is no such login: give the server's URL");
  login->access.environment = *arguments.value("env");
  require_environment(login->access);
  save_logins(logins);
  fmt::print("{}", where_runs_are(*login));
  return 0;
}

int log_in(const Arguments& arguments) {
  if (arguments.operands().empty()) {
    if (arguments.has("env") && !arguments.has("user")) return change_environment(arguments);
    if (arguments.has("name") || arguments.has("user")) throw UsageError("URL is missing");
    return list_logins(arguments);
  }
  const std::string name = arguments.value("name").value_or("default");
  if (name.empty() || is_url(name) || printable(name) != name) throw UsageError("that cannot be a login's name");
  std::vector<Login> logins = saved_logins();
  const auto old = find_login(logins, name);
  Login login = obtain_login(arguments, name);
  // Logging in again must not turn a machine from its release to the newest revision.
  login.access.environment = arguments.value("env").value_or(old != logins.end() ? old->access.environment : "");
  try {
    require_environment(login.access);
  } catch (const UserError&) {
    revoke(login);
    throw;
  }

  const std::optional<Login> replaced = old != logins.end() ? std::optional(*old) : std::nullopt;
  if (replaced) logins.erase(old);
  logins.insert(logins.begin(), login);
  save_logins(logins);
  if (replaced && replaced->access.token != login.access.token) revoke(*replaced);
  fmt::print("Logged in to {} as {}. pan and kitchen can now use -rep={}.\n", login.access.url, login.access.user,
             name);
  if (!login.access.environment.empty()) fmt::print("{}", where_runs_are(login));
  return 0;
}

int log_out(const Arguments& arguments) {
  std::vector<Login> logins = saved_logins();
  const auto found = arguments.operands().empty() ? logins.begin() : find_login(logins, arguments.operand(0));
  if (found == logins.end()) throw UserError("there is no such login: 'samovar login' lists them");
  const Login login = std::move(*found);
  logins.erase(found);
  save_logins(logins);
  revoke(login);
  fmt::print("Logged out of {} at {}.\n", login.name, login.access.url);
  return 0;
}

const CommandRegistration login_command({
    .name = "login",
    .operands = "[URL]",
    .summary = "Log in to a server, or list the logins",
    .details =
        "The password comes from SAMOVAR_PASSWORD, the terminal or a line of input, and is exchanged for a token\n"
        "that is kept in ~/.config/samovar. Later commands use the newest login.\n\n"
        "  samovar login http://127.0.0.1:8383 --name team --user admin",
    .options = {{"name", '\0', "NAME", "What -rep and --repo call this login (default: default)"},
                {"user", 'u', "USER", "Who you are"},
                {"env", '\0', "NAME", "The environment of this login's runs, or '' for none. Needs no URL"},
                {"ca", '\0', "FILE", "Trust the certificates in this file instead of the system's"},
                json_option},
    .run = log_in,
});

const CommandRegistration logout_command({
    .name = "logout",
    .operands = "[NAME]",
    .summary = "Forget a login, by default the newest, and revoke its token",
    .run = log_out,
});

}  // namespace
}  // namespace samovar::cli
