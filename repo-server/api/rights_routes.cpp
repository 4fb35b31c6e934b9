#include <algorithm>

#include "meta/text.h"
#include "repo-server/api/rights_json.h"
#include "repo-server/api/router.h"
#include "repo-server/store/audit_trail.h"
#include "repo-server/store/grants.h"
#include "repo-server/store/groups.h"
#include "repo-server/store/purge.h"
#include "repo-server/support/json_reader.h"

namespace samovar::api {
namespace {

constexpr std::int64_t microseconds = 1'000'000;

std::vector<std::string> list_of(const JsonObject& request, std::string_view name) {
  return request.texts(name).value_or(std::vector<std::string>());
}

Json as_group(const store::Group& group) {
  return Json().text("name", group.name).array("members", group.members, std::identity());
}

void list_groups(Call& call) {
  call.exchange.reply(Json().array("groups", store::list_groups(call.services.repository, call.caller()), as_group));
}

void add_group(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"name", "members"});
  call.exchange.reply(as_group(store::add_group(call.services.repository, call.caller(), request.required_text("name"),
                                                list_of(request, "members"))));
}

void change_group(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"join", "leave"});
  call.exchange.reply(as_group(store::change_members(call.services.repository, call.caller(), call.name,
                                                     list_of(request, "join"), list_of(request, "leave"))));
}

void remove_group(Call& call) {
  store::remove_group(call.services.repository, call.caller(), call.name);
  call.exchange.reply(Json());
}

Json as_grant(const store::Granted& grant) {
  Json json;
  json.text("who", grant.to.name).text("kind", grant.to.kind).text("path", grant.directory.text());
  return json.array("rights", listed(grant.rights), auth::name_of);
}

void reply_with_grants(const Call& call, const store::GrantFilter& filter) {
  call.exchange.reply(
      Json().array("grants", store::list_grants(call.services.repository, call.caller(), filter), as_grant));
}

void list_grants(Call& call) {
  reply_with_grants(
      call, {meta::Path(call.query.text("path").value_or("/")), call.query.flag("recursive"), call.query.text("who")});
}

template <store::Granting granting>
void change_grant(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"who", "path", "rights"});
  const store::GrantFilter filter{meta::Path(request.required_text("path")), false, request.required_text("who")};
  store::change_grant(call.services.repository, call.caller(), granting, *filter.who, filter.path,
                      rights_named(list_of(request, "rights")));
  reply_with_grants(call, filter);
}

Json as_event(const store::AuditEntry& entry) {
  Json event;
  event.time("time", entry.moment.microsecond / microseconds).text("user", entry.user).text("address", entry.address);
  event.text("action", entry.action).text("subject", entry.subject).text("detail", entry.detail);
  if (entry.revision != 0) event.integer("revision", entry.revision);
  return event;
}

store::Moment moment_of(std::string_view cursor) {
  const std::vector<std::string_view> parts = meta::split(cursor, '.');
  const auto microsecond = meta::parse_integer<std::int64_t>(parts.front());
  const auto writer = meta::parse_integer<std::int64_t>(parts.back());
  if (parts.size() != 2 || !microsecond || !writer) {
    throw store::Refusal(store::Reason::bad_request, "'before' must be the 'next' of a page");
  }
  return {*microsecond, *writer};
}

void audit(Call& call) {
  const auto in_microseconds = [](std::int64_t seconds) {
    return std::clamp<std::int64_t>(seconds, 0, store::forever / microseconds) * microseconds;
  };
  const std::int64_t limit = limit_of(call, 1000);
  store::AuditFilter filter{.user = call.query.text("user"), .action = call.query.text("action"), .limit = limit + 1};
  if (const auto path = call.query.text("path")) filter.path.emplace(*path);
  if (const auto since = call.query.integer("since")) filter.since = in_microseconds(*since);
  if (const auto until = call.query.integer("until")) filter.before = {in_microseconds(*until)};
  if (const auto before = call.query.text("before")) filter.before = moment_of(*before);
  std::vector<store::AuditEntry> page = store::read_audit(call.services.repository, call.caller(), filter);
  Json reply;
  if (std::ssize(page) > limit) {
    page.pop_back();
    reply.text("next", fmt::format("{}.{}", page.back().moment.microsecond, page.back().moment.writer));
  }
  call.exchange.reply(reply.array("events", page, as_event));
}

Json as_version(const store::Version& version) {
  return Json().text("path", version.path).integer("version", version.number).integer("revision", version.revision);
}

void purge(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"path", "revision", "reason", "dry_run"});
  const store::Purged done = store::purge(call.services.repository, call.caller(),
                                          {meta::Path(request.required_text("path")), request.integer("revision"),
                                           request.text("reason").value_or(""), request.flag("dry_run")});
  Json reply;
  reply.array("versions", done.versions, as_version).array("copies", done.copies, as_version);
  call.exchange.reply(reply.flag("scrubbed", done.scrubbed));
}

}  // namespace

std::vector<Route> rights_routes() {
  return {
      {"GET", "/api/v1/groups", list_groups},
      {"POST", "/api/v1/groups", add_group},
      {"PATCH", "/api/v1/groups/*", change_group},
      {"DELETE", "/api/v1/groups/*", remove_group},
      {"GET", "/api/v1/grants", list_grants, {"path", "recursive", "who"}},
      {"POST", "/api/v1/grants", change_grant<store::Granting::give>},
      {"POST", "/api/v1/revocations", change_grant<store::Granting::take>},
      {"GET", "/api/v1/audit", audit, {"user", "action", "path", "since", "until", "before", "limit"}},
      {"POST", "/api/v1/purges", purge},
  };
}

}  // namespace samovar::api
