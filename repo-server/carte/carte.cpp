#include "repo-server/carte/carte.h"

#include <algorithm>
#include <sstream>

#include <Poco/Base64Decoder.h>

#include "auth/digest.h"
#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/carte/services.h"
#include "repo-server/support/server_log.h"

namespace samovar::carte {
namespace {

using store::Reason;
using store::Refusal;

constexpr std::string_view xml_type = "text/xml;charset=UTF-8";

std::pair<std::string, std::string> basic_credentials(const api::Exchange& exchange) {
  constexpr std::string_view scheme = "Basic ";
  const std::string header = exchange.header("Authorization");
  std::ostringstream plain;
  if (meta::equal_ignoring_ascii_case(header.substr(0, scheme.size()), scheme)) {
    std::istringstream encoded(header.substr(scheme.size()));
    plain << Poco::Base64Decoder(encoded).rdbuf();
  }
  const std::string both = plain.str();
  const std::size_t colon = both.find(':');
  if (colon == std::string::npos || meta::find_invalid_utf8(both)) {
    throw Refusal(Reason::unauthenticated, "give a Samovar user's name and password, by Basic authentication");
  }
  return {both.substr(0, colon), both.substr(colon + 1)};
}

/// A browser sends a password that it has been given along with any page's request. Over plain HTTP it does not say
/// whose page that is, so it has to be doubted.
bool may_be_cross_site(const api::Exchange& exchange) {
  if (const std::string site = exchange.header("Sec-Fetch-Site"); !site.empty())
    return site != "none" && site != "same-origin";
  const std::string agent = exchange.header("User-Agent");
  const bool is_browser = agent.starts_with("Mozilla/") && agent.find("PowerShell") == std::string::npos;
  return is_browser || !exchange.header("Origin").empty() || !exchange.header("Referer").empty();
}

void add_parameters(std::string_view encoded, std::map<std::string, std::string>& parameters) {
  for (auto& pair : api::split_query(encoded)) {
    if (!pair.first.empty()) parameters.insert(std::move(pair));
  }
}

bool takes_document(std::string_view service) { return service.starts_with("register") || service.starts_with("add"); }

}  // namespace

void Call::reply(std::string_view xml, int status) const { exchange.reply(xml, xml_type, status); }

void Call::reply_ok(std::string_view message, std::string_view id) const { reply(web_result("OK", message, id)); }

Carte::Carte(const api::Services& services, const std::atomic<bool>& is_stopping)
    : services_(services), is_stopping_(is_stopping), salt_(auth::random_bytes(32)) {}

store::Caller Carte::log_in(const std::string& user, const std::string& password, const std::string& address) {
  constexpr std::size_t most_logins = 10'000;
  constexpr std::int64_t hour = 3600;
  const std::pair key(meta::name_key(user), address);
  Login login{auth::sha256(salt_ + password)};
  if (const std::lock_guard lock(mutex_); logins_.contains(key) && logins_.at(key).digest == login.digest)
    login = logins_.at(key);
  try {
    if (!login.token.empty()) return services_.accounts.authenticate(login.token);
  } catch (const Refusal&) {
    login.token.clear();  // It has lapsed, or the password has changed.
  }
  try {
    login.token = services_.accounts.log_in(user, password, address, {.lifetime = hour}).text;
  } catch (const Refusal& refusal) {
    // Otherwise a right guess would get past the throttle.
    if (const std::lock_guard lock(mutex_); refusal.reason == Reason::throttled) logins_.erase(key);
    throw;
  }
  if (const std::lock_guard lock(mutex_); logins_.size() < most_logins || logins_.contains(key)) logins_[key] = login;
  return services_.accounts.authenticate(login.token);
}

void Carte::serve(api::Exchange& exchange) {
  const auto [user, password] = basic_credentials(exchange);
  const std::string address = exchange.client_address();
  Call call{exchange, services_.runs, is_stopping_, log_in(user, password, address)};
  call.caller.address = address;

  std::string_view name = exchange.path().substr(prefix.size());
  if (name.ends_with('/')) name.remove_suffix(1);
  const auto service = std::ranges::find(services(), name, &Service::name);
  if (service == services().end())
    return call.reply(web_result("ERROR", fmt::format("there is no service '{:.40}'", name)), 404);
  if (exchange.method() != "GET" && exchange.method() != "POST")
    return call.reply(web_result("ERROR", "use GET or POST"), 405);
  if (!service->only_reads && may_be_cross_site(exchange))
    throw auth::Forbidden("a browser may be acting for another site");

  add_parameters(exchange.encoded_query(), call.parameters);
  // curl calls any body a form, a document too.
  if (exchange.header("Content-Type").starts_with("application/x-www-form-urlencoded") && !takes_document(name)) {
    add_parameters(exchange.read_body(), call.parameters);
  }
  if (name.starts_with("execute") && !call.parameter("rep").empty() && !call.parameter("user").empty()) {
    try {
      log_in(call.parameter("user"), call.parameter("pass"), address);
    } catch (const Refusal&) {
      throw UserError("Incorrect password or login");
    }
  }
  call.kind = service->kind;
  service->handle(call);
}

void Carte::answer(api::Exchange& exchange) {
  const auto fail = [&](int status, std::string_view message) {
    exchange.reply(web_result("ERROR", message), xml_type, status);
  };
  // Carte answers 200 to a command that it refuses. But a client of executeTrans would take that for a success.
  const int refused = exchange.path().substr(prefix.size()).starts_with("executeTrans") ? 500 : 200;
  try {
    serve(exchange);
  } catch (const Refusal& refusal) {
    if (refusal.reason == Reason::unauthenticated) exchange.set_header("WWW-Authenticate", R"(basic realm="Kettle")");
    fail(refusal.reason == Reason::unauthenticated ? 401
         : refusal.reason == Reason::throttled     ? 429
                                                   : refused,
         refusal.what());
  } catch (const auth::Forbidden& refusal) {
    fail(403, refusal.what());
  } catch (const UserError& error) {
    fail(refused, error.what());
  } catch (const std::exception& failure) {
    log_event("request", {{"method", exchange.method()}, {"path", exchange.path()}, {"error", failure.what()}});
    fail(500, "the server failed; its log says why");
  }
  exchange.finish();
}

}  // namespace samovar::carte
