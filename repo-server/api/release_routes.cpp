#include "repo-server/api/reading.h"
#include "repo-server/store/locks.h"
#include "repo-server/store/run_files.h"
#include "repo-server/store/tags.h"
#include "repo-server/support/json_reader.h"

// Locks, tags, and what a run reads.
namespace samovar::api {
namespace {

using store::Reason;
using store::Refusal;

Json as_lock(const store::Lock& lock) {
  return Json()
      .text("path", lock.path.text())
      .text("owner", lock.owner)
      .text("note", lock.note)
      .time("time", lock.time);
}

void list_locks(Call& call) {
  call.exchange.reply(
      Json().array("locks", store::list_locks(call.services.repository, call.caller(), path_of(call)), as_lock));
}

void lock(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"path", "note"});
  const meta::Path path(request.required_text("path"));
  call.exchange.reply(
      as_lock(store::lock(call.services.repository, call.caller(), path, request.text("note").value_or(""))));
}

void unlock(Call& call) {
  const JsonObject request(call.exchange.read_body());
  request.allow_only({"path", "break"});
  const meta::Path path(request.required_text("path"));
  call.exchange.reply(as_lock(store::unlock(call.services.repository, call.caller(), path, request.flag("break"))));
}

Json as_move(const store::TagMove& move) {
  Json json = Json().text("name", move.name).text("path", move.directory.text()).text("action", move.action);
  json.integer("revision", move.revision).text("author", move.author).time("time", move.time);
  return json.text("message", move.message);
}

void list_tags(Call& call) {
  call.exchange.reply(
      Json().array("tags", store::list_tags(call.services.repository, call.caller(), path_of(call)), as_move));
}

void tag_history(Call& call) {
  const auto moves = store::tag_history(call.services.repository, call.caller(), call.name, path_of(call));
  call.exchange.reply(Json().array("moves", moves, as_move));
}

store::TagRequest::Action tag_action_of(const JsonObject& request) {
  using Action = store::TagRequest::Action;
  const std::string action = request.required_text("action");
  if (action == "set") {
    request.allow_only({"action", "path", "message", "revision"});
    return Action::set;
  }
  request.allow_only({"action", "path", "message"});
  if (action == "rollback") return Action::rollback;
  if (action == "remove") return Action::remove;
  throw Refusal(Reason::bad_request, "'action' must be set, rollback or remove");
}

void move_tag(Call& call) {
  const JsonObject body(call.exchange.read_body());
  const store::TagRequest request{tag_action_of(body), call.name, meta::Path(body.required_text("path")),
                                  body.integer("revision"), body.text("message").value_or("")};
  call.exchange.reply(as_move(store::move_tag(call.services.repository, call.caller(), request)));
}

void start_run(Call& call) {
  const store::RunStart start =
      store::start_run(call.services.repository, call.caller(), call.services.types,
                       {path_of(call), call.query.text("revision").value_or(""),
                        call.query.text("environment").value_or(""), call.query.flag("look")});
  call.exchange.reply(as_release(start));
}

void run_content(Call& call) {
  const store::Revision head = call.caller().head;
  const store::RunFiles files(
      call.services.repository, call.caller(), call.services.types,
      {call.query.integer("revision").value_or(head), call.query.integer("connections").value_or(head),
       call.query.integer("environment_id").value_or(0)});
  reply_with_file(call, files.read(path_of(call)));
}

}  // namespace

Json as_release(const store::RunStart& start) {
  Json json = Json().integer("revision", start.versions.revision).integer("connections", start.versions.connections);
  if (!start.tag.empty()) json.text("tag", start.tag);
  if (start.versions.environment != 0) {
    json.text("environment", start.environment).integer("environment_version", start.environment_number);
    json.integer("environment_id", start.versions.environment);
  }
  return json.array("variables", start.variables, [](const auto& variable) {
    return Json().text("name", variable.first).text("value", variable.second);
  });
}

std::vector<Route> release_routes() {
  return {
      {"GET", "/api/v1/locks", list_locks, {"path"}},
      {"POST", "/api/v1/locks", lock},
      {"POST", "/api/v1/unlock", unlock},
      {"GET", "/api/v1/tags", list_tags, {"path"}},
      {"GET", "/api/v1/tags/*", tag_history, {"path"}},
      {"POST", "/api/v1/tags/*", move_tag},
      {"GET", "/api/v1/run/start", start_run, {"path", "revision", "environment", "look"}},
      {"GET", "/api/v1/run/content", run_content, {"path", "revision", "connections", "environment_id"}},
  };
}

}  // namespace samovar::api
