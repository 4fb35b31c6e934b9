#include "cli/importing/kettle_users.h"

#include <set>

#include "cli/importing/remark.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

/// Empty if the user may keep it.
std::string_view objection_to_password(const engine::DatabaseCatalog::User& user) {
  if (!user.is_enabled) return "the account is disabled in Kettle";
  if (user.password.empty()) return "there is none in Kettle";
  if (user.password == "admin" || user.password == "guest") return "it is one that Kettle ships with";
  return meta::find_invalid_utf8(user.password) ? "it is not UTF-8" : "";
}

/// The keys of the accounts that there are, and of those that someone has removed on purpose.
std::set<std::string> known_accounts(Client& client) {
  std::set<std::string> names;
  for (const Json& user : client.get("/users").objects("users")) names.insert(meta::name_key(user.text("name")));
  for (const Json& event : client.newest("/audit", "events", {{"action", "user.remove"}}).items)
    names.insert(meta::name_key(event.text("subject")));
  return names;
}

}  // namespace

void import_users(const engine::DatabaseCatalog& source, const meta::Path& destination, Client& client, bool is_first) {
  std::set<std::string> known;
  try {
    known = known_accounts(client);
  } catch (const ServerError& error) {
    if (error.code() != "forbidden") throw;
    return remark("left out", "Kettle's users: only an admin can add them");
  }
  for (const engine::DatabaseCatalog::User& user : source.users()) {
    try {
      if (!known.insert(meta::name_key(user.login)).second) {
        if (is_first)
          remark("left out", fmt::format("the user {}: there is or was an account of that name", user.login));
        continue;
      }
      const std::string_view objection = objection_to_password(user);
      Json account = Json().set_text("name", user.login).set_texts("rights", {});
      if (objection.empty()) account.set_text("password", user.password);
      client.send("POST", "/users", account);
      // All that Kettle let anyone do.
      client.send("POST", "/grants",
                  Json()
                      .set_text("who", user.login)
                      .set_texts("rights", {"read", "write", "secrets"})
                      .set_text("path", destination.text()));
      remark("new user",
             objection.empty() ? user.login : fmt::format("{}, with no password: {}", user.login, objection));
    } catch (const UserError& error) {
      remark("left out", fmt::format("the user {}: {}", user.login, error.what()));
    }
  }
}

}  // namespace samovar::cli
