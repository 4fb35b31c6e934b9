#include <map>

#include "repo-server/api/browser.h"
#include "repo-server/api/rights_json.h"
#include "repo-server/api/router.h"
#include "repo-server/store/grants.h"
#include "repo-server/support/json_reader.h"

namespace samovar::api {
namespace {

constexpr const char* cookie_name = "samovar_session";
constexpr std::int64_t lifetime_seconds = 86'400;

/// Browsers send Sec-Fetch-Site only over TLS or to their own machine.
bool is_cross_site(const Exchange& exchange) {
  if (const std::string site = exchange.header("Sec-Fetch-Site"); !site.empty())
    return site != "same-origin" && site != "none";
  const std::string origin = exchange.header("Origin");
  const auto is_of = [&](const char* header) { return origin.ends_with("://" + exchange.header(header)); };
  return !origin.empty() && !is_of("Host") && !is_of("X-Forwarded-Host");
}

/// Another site cannot add a header without asking first, and this server never agrees.
void require_own_page(const Exchange& exchange) {
  if (is_cross_site(exchange)) throw auth::Forbidden("a session cannot be used from another site");
  if (exchange.method() != "GET" && exchange.method() != "HEAD" && exchange.header("Samovar-Page") != "1") {
    throw auth::Forbidden("in a session, this request needs the header 'Samovar-Page: 1'");
  }
}

void set_cookie(Exchange& exchange, std::string_view token, std::int64_t seconds) {
  // Behind a proxy that ends TLS, only the page's origin tells.
  const bool is_secure = exchange.is_encrypted() || exchange.header("Origin").starts_with("https://");
  exchange.set_header("Set-Cookie", fmt::format("{}={}; Path=/api/; Max-Age={}; HttpOnly; SameSite=Strict{}",
                                                cookie_name, token, seconds, is_secure ? "; Secure" : ""));
}

void reply_with_session(const Call& call, const store::Caller& caller) {
  std::map<meta::Path, auth::Rights> held;
  const store::GrantFilter own{.recursive = true, .who = caller.access.user()};
  for (const store::Granted& grant : store::list_grants(call.services.repository, caller, own))
    held[grant.directory].bits |= grant.rights.bits;
  Json reply = Json().text("user", caller.access.user()).integer("revision", caller.head);
  call.exchange.reply(reply.text("release", SAMOVAR_RELEASE).array("grants", held, [](const auto& grant) {
    return Json().text("path", grant.first.text()).array("rights", listed(grant.second), auth::name_of);
  }));
}

void begin(Call& call) {
  require_own_page(call.exchange);
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"user", "password"});
  store::Accounts& accounts = call.services.accounts;
  const store::Token token = accounts.log_in(request.required_text("user"), request.required_text("password"),
                                             call.exchange.client_address(), {.lifetime = lifetime_seconds});
  set_cookie(call.exchange, token.text, lifetime_seconds);
  reply_with_session(call, accounts.authenticate(token.text));
}

void show(Call& call) { reply_with_session(call, call.caller()); }

void end(Call& call) {
  call.services.accounts.revoke_token(call.caller(), call.caller().token_id);
  set_cookie(call.exchange, "", 0);
  call.exchange.reply(Json());
}

}  // namespace

std::optional<std::string> session_token(const Exchange& exchange) {
  std::string token = exchange.cookie(cookie_name);
  if (token.empty() || exchange.header("Authorization").starts_with("Bearer ")) return std::nullopt;
  require_own_page(exchange);
  return token;
}

std::vector<Route> session_routes() {
  return {
      {"POST", "/api/v1/session", begin, {}, Route::Open::to_anyone},
      {"GET", "/api/v1/session", show},
      {"DELETE", "/api/v1/session", end},
  };
}

}  // namespace samovar::api
