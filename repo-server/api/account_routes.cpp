#include "repo-server/api/rights_json.h"
#include "repo-server/api/router.h"
#include "repo-server/support/json_reader.h"

namespace samovar::api {
namespace {

Json as_user(const store::User& user) {
  return Json()
      .text("name", user.name)
      .array("rights", listed(user.rights), auth::name_of)
      .flag("has_password", !user.password_hash.empty())
      .time("created", user.created);
}

Json as_token(const store::Token& token) {
  Json json;
  json.text("id", token.id).text("user", token.user).text("name", token.name).time("created", token.created);
  if (token.expires != store::forever) json.time("expires", token.expires);
  return json;
}

void reply_with_new(const store::Token& token, const Call& call) {
  call.exchange.reply(as_token(token).text("token", token.text).integer("revision", call.services.repository.head()));
}

store::TokenRequest token_request_of(const JsonObject& request) {
  return {request.text("name").value_or(""), request.integer("lifetime")};
}

store::UserChange user_change_of(const JsonObject& request) {
  store::UserChange change{request.text("password"), request.text("current_password")};
  if (const auto names = request.texts("rights")) change.rights = rights_named(*names);
  return change;
}

void log_in(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"user", "password", "name", "lifetime"});
  reply_with_new(call.services.accounts.log_in(request.required_text("user"), request.required_text("password"),
                                               call.exchange.client_address(), token_request_of(request)),
                 call);
}

void log_out(Call& call) {
  call.exchange.read_body();
  call.services.accounts.revoke_token(call.caller(), call.caller().token_id);
  call.exchange.reply(Json());
}

void list_users(Call& call) {
  call.exchange.reply(Json().array("users", call.services.accounts.users(call.caller()), as_user));
}

void add_user(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"name", "password", "rights"});
  call.exchange.reply(
      as_user(call.services.accounts.add_user(call.caller(), request.required_text("name"), user_change_of(request))));
}

void change_user(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"password", "current_password", "rights"});
  call.exchange.reply(as_user(call.services.accounts.change_user(call.caller(), call.name, user_change_of(request),
                                                                 call.exchange.client_address())));
}

void remove_user(Call& call) {
  call.services.accounts.remove_user(call.caller(), call.name);
  call.exchange.reply(Json());
}

void list_tokens(Call& call) {
  const std::string user = call.query.text("user").value_or(call.caller().access.user());
  call.exchange.reply(Json().array("tokens", call.services.accounts.tokens(call.caller(), user), as_token));
}

void add_token(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"name", "user", "lifetime"});
  const std::string user = request.text("user").value_or(call.caller().access.user());
  reply_with_new(call.services.accounts.add_token(call.caller(), user, token_request_of(request)), call);
}

void revoke_token(Call& call) {
  call.services.accounts.revoke_token(call.caller(), call.name);
  call.exchange.reply(Json());
}

}  // namespace

std::vector<Route> account_routes() {
  return {
      {"POST", "/api/v1/login", log_in, {}, Route::Open::to_anyone},
      {"POST", "/api/v1/logout", log_out},
      {"GET", "/api/v1/users", list_users},
      {"POST", "/api/v1/users", add_user},
      {"PATCH", "/api/v1/users/*", change_user},
      {"DELETE", "/api/v1/users/*", remove_user},
      {"GET", "/api/v1/tokens", list_tokens, {"user"}},
      {"POST", "/api/v1/tokens", add_token},
      {"DELETE", "/api/v1/tokens/*", revoke_token},
  };
}

}  // namespace samovar::api
