#include "repo-server/api/router.h"

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/api/browser.h"
#include "repo-server/support/server_log.h"

namespace samovar::api {
namespace {

using store::Reason;
using store::Refusal;

std::vector<Route> all_routes() {
  std::vector<Route> routes;
  for (const auto& group : {account_routes(), commit_routes(), design_routes(), document_routes(), environment_routes(),
                            metrics_routes(), release_routes(), rights_routes(), run_routes(), schedule_routes(),
                            search_routes(), session_routes(), tree_routes(), type_routes(), worker_routes()}) {
    routes.insert(routes.end(), group.begin(), group.end());
  }
  return routes;
}

/// What stands for the pattern's `*`, if the path matches.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  if (!path.starts_with(pattern.substr(0, star))) return std::nullopt;
  const std::string_view name = path.substr(star, path.find('/', star) - star);
  return path.substr(star + name.size()) == pattern.substr(star + 1) ? std::optional(name) : std::nullopt;
}

store::Caller authenticate(const Services& services, const Exchange& exchange) {
  const std::optional<std::string> session = session_token(exchange);
  store::Caller caller = services.accounts.authenticate(session ? *session : bearer_token(exchange));
  caller.address = exchange.client_address();
  return caller;
}

void run_route(const Services& services, Exchange& exchange) {
  static const std::vector<Route> routes = all_routes();
  std::string methods;
  for (const Route& route : routes) {
    const std::optional<std::string_view> name = match(route.path, exchange.path());
    if (!name) continue;
    if (route.method != (exchange.method() == "HEAD" ? "GET" : exchange.method())) {
      methods.append(methods.empty() ? "" : ", ").append(route.method);
      continue;
    }
    Call call{services, exchange,
              route.open == Route::Open::to_anyone ? std::nullopt : std::optional(authenticate(services, exchange)),
              Query(exchange.encoded_query(), route.parameters), percent_decoded(*name)};
    return route.handle(call);
  }
  if (methods.empty() && asks_for_page(exchange)) return reply_with_page(services.pages, exchange);
  if (methods.empty()) throw Refusal(Reason::not_found, "this server has nothing at {:.200}", exchange.path());
  exchange.set_header("Allow", methods);
  throw Refusal(Reason::method_not_allowed, "{} takes only {}", exchange.path(), methods);
}

struct Status {
  int number;
  std::string_view code;
};

Status status_of(Reason reason) {
  switch (reason) {
    case Reason::bad_request: break;
    case Reason::unauthenticated: return {401, "unauthenticated"};
    case Reason::not_found: return {404, "not_found"};
    case Reason::method_not_allowed: return {405, "method_not_allowed"};
    case Reason::conflict: return {409, "conflict"};
    case Reason::too_large: return {413, "too_large"};
    case Reason::rejected: return {422, "rejected"};
    case Reason::throttled: return {429, "throttled"};
  }
  return {400, "bad_request"};
}

void fail(Exchange& exchange, Status status, std::string_view message, std::span<const store::Problem> problems = {}) {
  Json error = Json().text("code", status.code).text("message", message);
  if (!problems.empty()) error.array("problems", problems, describe);
  const Json body = Json().object("error", error);
  if (exchange.has_replied()) return exchange.stream(body.line());
  exchange.reply(body, status.number);
}

/// The cause may name hosts and tables, so it goes to the log and not to the client. The query is left out.
void log_failure(const Exchange& exchange, const std::exception& failure) {
  log_event("request", {{"method", exchange.method()}, {"path", exchange.path()}, {"error", failure.what()}});
}

}  // namespace

void dispatch(const Services& services, Exchange& exchange) {
  try {
    run_route(services, exchange);
  } catch (const ClientGone&) {
    throw;
  } catch (const Refusal& refusal) {
    if (refusal.reason == Reason::unauthenticated) exchange.set_header("WWW-Authenticate", "Bearer");
    if (refusal.reason == Reason::throttled)
      exchange.set_header("Retry-After", std::to_string(refusal.retry_after.count()));
    fail(exchange, status_of(refusal.reason), refusal.what(), refusal.problems);
  } catch (const auth::Forbidden& refusal) {
    fail(exchange, {403, "forbidden"}, refusal.what());
  } catch (const UserError& error) {
    fail(exchange, status_of(Reason::bad_request), error.what());
  } catch (const store::Unavailable& failure) {
    log_failure(exchange, failure);
    fail(exchange, {503, "unavailable"}, "the server cannot use its database now; its log says why");
  } catch (const std::exception& failure) {
    log_failure(exchange, failure);
    fail(exchange, {500, "internal"}, "the server failed; its log says why");
  }
  exchange.finish();
}

std::string bearer_token(const Exchange& exchange) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string header = exchange.header("Authorization");
  if (!meta::equal_ignoring_ascii_case(header.substr(0, scheme.size()), scheme)) {
    throw Refusal(Reason::unauthenticated, "log in, and send the token as 'Authorization: Bearer TOKEN'");
  }
  return std::string(meta::trimmed(std::string_view(header).substr(scheme.size())));
}

std::int64_t limit_of(const Call& call, std::int64_t usual) {
  const std::int64_t limit = call.query.integer("limit").value_or(usual);
  if (limit < 1 || limit > 10 * usual) throw Refusal(Reason::bad_request, "'limit' must be from 1 to {}", 10 * usual);
  return limit;
}

Json describe(const store::Problem& problem) {
  return Json().text("path", problem.path).text("code", problem.code).text("message", problem.message);
}

}  // namespace samovar::api
