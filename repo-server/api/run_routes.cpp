#include <algorithm>

#include "meta/text.h"
#include "repo-server/api/router.h"
#include "repo-server/api/run_json.h"
#include "repo-server/api/version_json.h"
#include "repo-server/runs/schedules.h"
#include "repo-server/runs/shards.h"
#include "repo-server/support/json_reader.h"

// Runs, for users.
namespace samovar::api {
namespace {

using store::Reason;
using store::Refusal;

runs::RunId id_of(const Call& call) {
  const auto id = meta::parse_integer<runs::RunId>(call.name);
  if (!id) throw Refusal(Reason::not_found, "'{:.40}' is not the number of a run", call.name);
  return *id;
}

void submit(Call& call) {
  const JsonObject body(call.exchange.read_body());
  body.allow_only({"path", "revision", "environment", "level", "time_limit", "memory_limit", "parameters", "variables",
                   "arguments", "shards"});
  call.exchange.reply(as_run(call.services.runs.submit(call.caller(), run_request_of(body))));
}

void list(Call& call) {
  const Query& query = call.query;
  const std::int64_t limit = limit_of(call, 100);
  constexpr std::int64_t latest_second = store::forever / 1000;
  std::vector<runs::Run> page = call.services.runs.list(
      call.caller(),
      {meta::Path(query.text("path").value_or("/")), query.text("state").value_or(""), query.text("user").value_or(""),
       std::clamp<std::int64_t>(query.integer("since").value_or(0), 0, latest_second) * 1000,
       query.integer("before").value_or(store::forever), limit + 1});
  Json reply;
  if (std::ssize(page) > limit) {
    page.pop_back();
    reply.integer("next", page.back().id);
  }
  call.exchange.reply(reply.array("runs", page, as_run));
}

Json as_entry_result(const runs::EntryRecord& entry) {
  Json json = Json().text("job", entry.job).text("name", entry.name).flag("success", entry.success);
  json.integer("errors", entry.errors).time("started", entry.started_at / 1000);
  const bool is_running = entry.ended_at == 0;
  if (is_running) json.flag("running", true);
  return json.text("path", entry.job)
      .integer("milliseconds", (is_running ? runs::now() : entry.ended_at) - entry.started_at);
}

Json as_step(const runs::StepRecord& step) {
  Json json = Json().text("transformation", step.transformation).text("name", step.name).integer("copy", step.copy);
  json.flag("finished", step.finished).integer("milliseconds", step.milliseconds);
  json.integer("busy_milliseconds", step.busy_milliseconds);
  if (!step.path.empty()) json.text("path", step.path);
  for (std::size_t index = 0; const char* name : runs::StepRecord::counter_names)
    json.integer(name, step.counters.at(index++));
  return json;
}

void show(Call& call) {
  const runs::Details all = call.services.runs.details(call.caller(), id_of(call));
  Json reply = as_run(all.run).array("inputs", all.inputs, as_input).array("uses", all.uses, as_entry);
  call.exchange.reply(reply.array("entries", all.entries, as_entry_result).array("steps", all.steps, as_step));
}

void log(Call& call) {
  const std::int64_t from = call.query.integer("from").value_or(0);
  const std::chrono::milliseconds longest(call.query.flag("wait") ? 2000 : 0);
  const runs::Run run = call.services.runs.wait(call.caller(), id_of(call), from, longest);
  if (from < 0 || from > run.log_bytes)
    throw Refusal(Reason::bad_request, "'from' must be from 0 to {}", run.log_bytes);
  std::string text;
  call.services.repository.database().read([&](store::Connection& sql) { text = runs::read_log(sql, run.id, from); });
  // The caller's rights were checked against what the run had used by then, so later lines must wait.
  text.resize(std::min<std::size_t>(text.size(), run.log_bytes - from));
  const std::int64_t next = from + std::ssize(text);
  Json reply = Json().object("run", as_run(run)).text("text", text).integer("next", next);
  call.exchange.reply(reply.flag("complete", run.has_ended() && next >= run.log_bytes));
}

template <const std::string_view& wanted>
void steer(Call& call) {
  call.exchange.reply(as_run(call.services.runs.steer(call.caller(), id_of(call), wanted)));
}

template <auto start>
void start_from(Call& call) {
  const JsonObject body(call.exchange.read_body());
  body.allow_only({"revision"});
  call.exchange.reply(
      as_run((call.services.runs.*start)(call.caller(), id_of(call), body.text("revision").value_or(""))));
}

}  // namespace

runs::Request run_request_of(const JsonObject& body) {
  runs::Request request{meta::Path(body.required_text("path")),
                        body.text("revision").value_or(""),
                        body.text("environment").value_or(""),
                        body.text("level").value_or("Basic"),
                        {body.integer("time_limit").value_or(0), body.integer("memory_limit").value_or(0)}};
  for (const std::string kind : {"parameter", "variable"}) {
    body.each_object(kind + "s", [&](const JsonObject& input) {
      input.allow_only({"name", "value"});
      request.inputs.push_back({kind, input.required_text("name"), input.text("value").value_or("")});
    });
  }
  for (const std::string& argument : body.texts("arguments").value_or(std::vector<std::string>())) {
    request.inputs.push_back({"argument", "", argument});
  }
  if (const auto shards = body.integer("shards")) {
    if (*shards < 1 || *shards > runs::max_shards || request.path.kind() != meta::Kind::transformation) {
      throw Refusal(Reason::bad_request, "only a transformation has shards, and from 1 to {}", runs::max_shards);
    }
    request.inputs.push_back({"shards", "", std::to_string(*shards)});
  }
  return request;
}

Json as_input(const runs::Input& input) {
  Json json = Json().text("kind", input.kind).text("name", input.name);
  return input.value ? json.text("value", *input.value) : json.flag("sealed", true);
}

Json as_run(const runs::Run& run) {
  Json json =
      Json().integer("id", run.id).text("path", run.path.text()).text("state", run.state).text("user", run.user);
  json.integer("revision", run.revision).text("level", run.log_level).time("queued", run.queued_at / 1000);
  const auto text_if_any = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) json.text(name, value);
  };
  const auto integer_if_any = [&](std::string_view name, std::int64_t value) {
    if (value != 0) json.integer(name, value);
  };
  text_if_any("origin", run.origin);
  text_if_any("tag", run.tag);
  text_if_any("environment", run.environment);
  text_if_any("wanted", run.is_stopping() ? runs::wish::stop : run.wanted);
  text_if_any("cause", run.cause);
  integer_if_any("environment_version", run.environment_number);
  integer_if_any("connections", run.connections);
  integer_if_any("time_limit", run.limits.seconds);
  integer_if_any("memory_limit", run.limits.megabytes);
  text_if_any("schedule", runs::schedule_of(run));
  if (run.deadline != 0 && (run.has_ended() ? run.ended_at : runs::now()) > run.deadline) json.flag("late", true);
  if (run.started_at != 0) {
    json.integer("rows", run.rows);
    json.time("started", run.started_at / 1000)
        .integer("milliseconds", (run.has_ended() ? run.ended_at : runs::now()) - run.started_at);
  }
  if (!run.has_ended()) return json;
  json.time("ended", run.ended_at / 1000).integer("exit_status", run.exit_status).integer("errors", run.errors);
  return json.flag("resumable", run.resume != 0);
}

std::vector<Route> run_routes() {
  return {
      {"POST", "/api/v1/runs", submit},
      {"GET", "/api/v1/runs", list, {"path", "state", "user", "since", "before", "limit"}},
      {"GET", "/api/v1/runs/*", show},
      {"GET", "/api/v1/runs/*/log", log, {"from", "wait"}},
      {"POST", "/api/v1/runs/*/stop", steer<runs::wish::stop>},
      {"POST", "/api/v1/runs/*/pause", steer<runs::wish::pause>},
      {"POST", "/api/v1/runs/*/continue", steer<runs::wish::go_on>},
      {"POST", "/api/v1/runs/*/again", start_from<&runs::Queue::repeat>},
      {"POST", "/api/v1/runs/*/resume", start_from<&runs::Queue::resume>},
  };
}

}  // namespace samovar::api
