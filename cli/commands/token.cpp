#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

constexpr Option user_option{"user", 'u', "USER", "Another user's, as an admin"};
constexpr std::int64_t seconds_in_day = 86400;

int list(const Arguments& arguments) {
  Client::Query query;
  if (const auto user = arguments.value("user")) query["user"] = *user;
  const std::vector<Json> tokens = connect(arguments).get("/tokens", query).objects("tokens");
  print_listing(arguments, tokens, {"ID", "USER", "CREATED", "EXPIRES", "NAME"}, [](const Json& token) {
    return Row{token.text("id"), token.text("user"), shown_time(token.text("created")),
               token.has("expires") ? shown_time(token.text("expires")) : "never",
               token.text("name").empty() ? "(a run or command)" : token.text("name")};
  });
  return 0;
}

int create(const Arguments& arguments) {
  Json request = Json().set_text("name", arguments.operand(0));
  if (const auto user = arguments.value("user")) request.set_text("user", *user);
  if (const auto days = arguments.count("days")) request.set_number("lifetime", *days * seconds_in_day);
  const Json token = connect(arguments).send("POST", "/tokens", request);
  fmt::print(stderr, "Token {} of {}, for SAMOVAR_TOKEN. It is not shown again.\n", token.text("id"),
             token.text("user"));
  fmt::print("{}\n", arguments.has("json") ? token.dump() : token.text("token"));
  return 0;
}

int revoke(const Arguments& arguments) {
  connect(arguments).send("DELETE", "/tokens/" + meta::percent_encoded(arguments.operand(0)));
  fmt::print("Revoked the token {}.\n", arguments.operand(0));
  return 0;
}

const CommandRegistration list_command({
    .name = "token list",
    .summary = "List the tokens that work",
    .options = {user_option, json_option, repo_option},
    .run = list,
});

const CommandRegistration create_command({
    .name = "token create",
    .operands = "NAME",
    .summary = "Make a token for a script, and print it",
    .details = "  export SAMOVAR_TOKEN=$(samovar token create nightly --days 90)",
    .options = {{"days", '\0', "COUNT", "Let it lapse (default: it lasts until it is revoked)"},
                user_option,
                json_option,
                repo_option},
    .run = create,
});

const CommandRegistration revoke_command({
    .name = "token revoke",
    .operands = "ID",
    .summary = "Make a token stop working",
    .options = {repo_option},
    .run = revoke,
});

}  // namespace
}  // namespace samovar::cli
