#include <algorithm>

#include "repo-server/api/reading.h"
#include "repo-server/api/run_json.h"
#include "repo-server/runs/shards.h"
#include "repo-server/runs/worker_calls.h"

// What a worker asks and tells. A run's token opens these routes and no others.
namespace samovar::api {
namespace {

constexpr std::size_t max_report_bytes = std::size_t{32} << 20;

runs::WorkerCall worker_of(const Call& call) {
  return {call.services.runs, call.services.accounts, bearer_token(call.exchange)};
}

void begin(Call& call) {
  runs::WorkerCall worker = worker_of(call);
  const runs::WorkerCall::Order order = worker.begin();
  const runs::Policy& policy = call.services.runs.policy();
  Json reply = Json().object("run", as_run(worker.run())).object("release", as_release(order.start));
  reply.integer("patience", policy.patience).integer("log_bytes", policy.log_megabytes << 20);
  call.exchange.reply(reply.array("inputs", order.inputs, as_input));
}

void content(Call& call) {
  using enum runs::WorkerCall::Reading;
  const auto reading = call.query.flag("plan") ? for_plan : call.query.flag("stored") ? as_stored : to_use;
  reply_with_file(call, worker_of(call).read(meta::Path(call.query.text("path").value_or("/")), reading));
}

void entries(Call& call) {
  const runs::WorkerCall worker = worker_of(call);
  reply_with_entries(call, worker.caller(), worker.run().revision);
}

void shards(Call& call) {
  const runs::RunId whole = worker_of(call).run().id;
  const std::int64_t count = JsonObject(call.exchange.read_body()).integer("count").value_or(0);
  call.exchange.reply(Json().array("shards", runs::shards_of(call.services.runs, whole, count), as_run));
}

runs::Report report_of(const JsonObject& body) {
  const auto number = [](const JsonObject& object, std::string_view name) { return object.integer(name).value_or(0); };
  runs::Report report{number(body, "number"), body.text("log").value_or("")};
  const auto entries_in = [&](std::string_view member) {
    std::vector<runs::EntryRecord> found;
    body.each_object(member, [&](const JsonObject& entry) {
      found.push_back({number(entry, "ordinal"), entry.required_text("job"), entry.required_text("name"),
                       entry.flag("success"), number(entry, "errors"), number(entry, "started"),
                       number(entry, "ended")});
    });
    return found;
  };
  report.entries = entries_in("entries");
  if (body.flag("running_changed")) report.running_entries = entries_in("running");
  report.rows = number(body, "rows");
  report.answer = body.text("answer").value_or("");
  report.pauses = body.flag("pauses");
  body.each_object("steps", [&](const JsonObject& step) {
    report.steps.push_back({number(step, "ordinal"), step.required_text("transformation"), step.required_text("name"),
                            number(step, "copy"), step.flag("finished"), number(step, "milliseconds"),
                            number(step, "busy_milliseconds"), step.text("path").value_or("")});
    std::ranges::transform(runs::StepRecord::counter_names, report.steps.back().counters.begin(),
                           [&](const char* name) { return number(step, name); });
  });
  if (const auto status = body.integer("exit_status")) {
    report.outcome = {*status, number(body, "errors"), body.flag("stopped"), body.text("resume").value_or("")};
  }
  return report;
}

void report(Call& call) {
  runs::WorkerCall worker = worker_of(call);
  worker.report(report_of(JsonObject(call.exchange.read_body(max_report_bytes))));
  call.exchange.reply(as_run(worker.run()));
}

}  // namespace

std::vector<Route> worker_routes() {
  constexpr auto own_token = Route::Open::to_anyone;
  return {
      {"POST", "/api/v1/worker/begin", begin, {}, own_token},
      {"GET", "/api/v1/worker/content", content, {"path", "plan", "stored"}, own_token},
      {"GET", "/api/v1/worker/entries", entries, {"path", "revision", "after"}, own_token},
      {"POST", "/api/v1/worker/shards", shards, {}, own_token},
      {"POST", "/api/v1/worker/report", report, {}, own_token},
  };
}

}  // namespace samovar::api
