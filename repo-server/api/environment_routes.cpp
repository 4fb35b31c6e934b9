#include "repo-server/api/router.h"
#include "repo-server/store/environment_book.h"
#include "repo-server/support/json_reader.h"

namespace samovar::api {
namespace {

store::EnvironmentBook book_of(const Call& call) { return {call.services.repository, call.caller()}; }

Json as_rule(const store::NamedRule& rule) {
  Json json = Json().text("path", rule.path.text());
  if (!rule.name.empty()) json.text("name", rule.name);
  if (rule.with) json.text("with", rule.with->text());
  return json;
}

Json as_environment(const store::EnvironmentView& view) {
  const store::Environment& environment = view.environment;
  Json json = Json().text("name", environment.name).integer("version", environment.number);
  json.text("directory", view.directory.text()).text("tag", environment.tag);
  json.text("author", environment.author).time("time", environment.time);
  json.array("variables", environment.variables, [](const auto& variable) {
    Json named = Json().text("name", variable.first);
    if (variable.second) named.text("value", *variable.second);
    return named;
  });
  return json.array("connections", view.rules, as_rule);
}

std::vector<store::NamedRule> rules_of(const JsonObject& request, std::string_view member) {
  std::vector<store::NamedRule> rules;
  request.each_object(member, [&](const JsonObject& rule) {
    rule.allow_only({"path", "name", "with"});
    rules.push_back({meta::Path(rule.required_text("path")), rule.text("name").value_or(""),
                     std::optional<meta::Path>(rule.text("with"))});
  });
  return rules;
}

store::EnvironmentChange read_change(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"directory", "tag", "set", "unset", "connections", "forget"});
  store::EnvironmentChange change{.directory = std::optional<meta::Path>(request.text("directory")),
                                  .tag = request.text("tag"),
                                  .unset = request.texts("unset").value_or(std::vector<std::string>()),
                                  .rules = rules_of(request, "connections"),
                                  .forget = rules_of(request, "forget")};
  request.each_object("set", [&](const JsonObject& variable) {
    variable.allow_only({"name", "value"});
    change.set.emplace_back(variable.required_text("name"), variable.required_text("value"));
  });
  return change;
}

void list(Call& call) { call.exchange.reply(Json().array("environments", book_of(call).list(), as_environment)); }
void show(Call& call) { call.exchange.reply(as_environment(book_of(call).find(call.name))); }
void add(Call& call) { call.exchange.reply(as_environment(book_of(call).add(call.name, read_change(call)))); }
void update(Call& call) { call.exchange.reply(as_environment(book_of(call).change(call.name, read_change(call)))); }

void remove_environment(Call& call) {
  book_of(call).remove(call.name);
  call.exchange.reply(Json());
}

}  // namespace

std::vector<Route> environment_routes() {
  return {
      {"GET", "/api/v1/environments", list},
      {"GET", "/api/v1/environments/*", show},
      {"POST", "/api/v1/environments/*", add},
      {"PATCH", "/api/v1/environments/*", update},
      {"DELETE", "/api/v1/environments/*", remove_environment},
  };
}

}  // namespace samovar::api
