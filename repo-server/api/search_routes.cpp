#include <map>

#include "repo-server/api/router.h"
#include "repo-server/store/search.h"
#include "repo-server/store/tags.h"
#include "repo-server/store/uses.h"

namespace samovar::api {
namespace {

Json as_match(const store::Match& match) {
  Json json = Json().text("path", match.path);
  if (match.line == 0) return json;
  if (!match.node.empty()) json.text("node", match.node);
  if (!match.setting.empty()) json.text("setting", match.setting);
  return json.integer("line", match.line).text("text", match.excerpt);
}

std::optional<store::Revision> revision_of(const Call& call, const meta::Path& path) {
  const std::optional<std::string> named = call.query.text("revision");
  if (!named) return std::nullopt;
  return store::resolve_revision(call.services.repository, call.caller(), path, *named);
}

void search(Call& call) {
  const meta::Path path(call.query.text("path").value_or("/"));
  const store::SearchPage page =
      store::search(call.services.repository, call.caller(),
                    {call.query.text("text").value_or(""), path, revision_of(call, path),
                     meta::Path(call.query.text("after").value_or("/")), limit_of(call, 100)});
  Json reply = Json().integer("revision", page.revision).array("matches", page.matches, as_match);
  if (page.next) reply.text("next", *page.next);
  call.exchange.reply(reply);
}

store::Thing thing_of(const Query& query) {
  using Kind = store::Thing::Kind;
  static const std::map<std::string_view, Kind> kinds{{"path", Kind::artifact},
                                                      {"connection", Kind::connection},
                                                      {"table", Kind::table},
                                                      {"file", Kind::file},
                                                      {"variable", Kind::variable}};
  std::vector<store::Thing> named;
  for (const auto& [parameter, kind] : kinds) {
    if (const auto name = query.text(parameter)) named.push_back({kind, *name});
  }
  if (named.size() != 1) {
    throw store::Refusal(store::Reason::bad_request, "name exactly one path, connection, table, file or variable");
  }
  return named.front();
}

Json as_use(const store::Use& use) {
  Json json = Json().text("path", use.path);
  if (!use.node.empty()) json.text("node", use.node);
  json.text("role", use.role).text("target", use.target);
  if (!use.connection.empty()) json.text("connection", use.connection);
  return json.text("thing", use.thing).integer("depth", use.depth);
}

void uses(Call& call) {
  const store::Uses found =
      store::find_uses(call.services.repository, call.caller(),
                       {thing_of(call.query), call.query.flag("downstream"),
                        revision_of(call, meta::Path(call.query.text("path").value_or("/"))), limit_of(call, 10'000)});
  call.exchange.reply(
      Json().integer("revision", found.revision).array("uses", found.uses, as_use).flag("truncated", found.truncated));
}

}  // namespace

std::vector<Route> search_routes() {
  return {
      {"GET", "/api/v1/search", search, {"text", "path", "revision", "after", "limit"}},
      {"GET",
       "/api/v1/uses",
       uses,
       {"path", "connection", "table", "file", "variable", "downstream", "revision", "limit"}},
  };
}

}  // namespace samovar::api
