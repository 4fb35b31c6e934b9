#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/api/document_text.h"
#include "repo-server/api/run_json.h"
#include "repo-server/runs/checker.h"
#include "repo-server/runs/probes.h"
#include "repo-server/store/probe_files.h"

// What a designer asks about a document that is being edited.
namespace samovar::api {
namespace {

using namespace std::chrono_literals;
using store::Reason;
using store::Refusal;
using Use = store::ProbeFiles::Use;

constexpr std::chrono::seconds longest_answer = 30s;

/// Empty if the caller cannot read a transformation or job there.
std::string callee_at(const store::ProbeFiles& files, const meta::Path& path) {
  try {
    store::Snapshot::File file = files.read(path, Use::checking);
    return meta::is_runnable(meta::Document(file.bytes, path.text()).kind()) ? std::move(file.bytes) : "";
  } catch (const Refusal&) {
    return "";
  } catch (const auth::Forbidden&) {
    return "";
  } catch (const UserError&) {
    return "";
  }
}

/// The checker has no token, so it says which callees it wants, and is asked again with them.
std::string check_with_callees(const Call& call, const store::ProbeFiles& files, const meta::Path& path,
                               std::string text) {
  constexpr int max_rounds = 8;
  std::size_t bytes = text.size();
  std::vector<Json> documents{Json().text("path", path.text()).text("text", text)};
  for (int round = 0; round < max_rounds; ++round) {
    std::string answer = call.services.checker.ask(
        Json().text("path", path.text()).array("documents", documents, std::identity()).line());
    const std::optional<std::vector<std::string>> wanted = JsonObject(answer).texts("wanted");
    if (!wanted) return answer;
    for (const std::string& callee : *wanted) {
      text = callee_at(files, meta::Path(callee));
      bytes += text.size();
      if (bytes > max_document_json_bytes)
        throw Refusal(Reason::too_large, "with what it calls, it is over the limit of {} MiB",
                      max_document_json_bytes >> 20);
      documents.push_back(Json().text("path", callee).text("text", text));
    }
  }
  throw Refusal(Reason::rejected, "a check follows sub-transformations only {} levels down", max_rounds - 1);
}

void check(Call& call) {
  const JsonObject body(call.exchange.read_body(max_document_json_bytes));
  body.allow_only({"path", "text"});
  const meta::Path path(body.required_text("path"));
  const store::Caller& caller = call.caller();
  caller.access.require(auth::Right::read, path);
  if (!path.is_runnable()) throw Refusal(Reason::bad_request, "{} does not end in .ktr or .kjb", path.text());

  Json reply;
  reply.array("connections", store::shared_connections(call.services.repository, caller, path), [](const auto& shared) {
    return Json().text("name", shared.path.stem()).text("path", shared.path.text());
  });
  const store::ProbeFiles files(call.services.repository, caller, call.services.types, {caller.head});
  std::string text;
  try {
    text = files.edited(path, bytes_of(call, path, body.required_text("text")), Use::checking);
  } catch (const UserError& error) {
    const std::vector problems{Json().text("severity", "error").text("message", error.what())};
    return call.exchange.reply(reply.array("problems", problems, std::identity()).members_of(R"({"steps":[]})"));
  }
  call.exchange.reply(reply.members_of(check_with_callees(call, files, path, std::move(text))));
}

runs::ProbeRequest about_step(const Call& call, const JsonObject& body, std::string purpose) {
  runs::ProbeRequest probe{run_request_of(body), std::move(purpose), body.required_text("step")};
  const meta::Path& path = probe.request.path;
  if (path.kind() != meta::Kind::transformation)
    throw Refusal(Reason::bad_request, "{} does not end in .ktr", path.text());
  probe.bytes = bytes_of(call, path, body.required_text("text"));
  return probe;
}

/// Empty if it has none. Throws unless the answer is well-formed.
std::string error_of(const runs::Probe& probe) {
  if (!probe.answer.empty()) {
    if (std::optional<std::string> error = JsonObject(probe.answer).text("error")) return *std::move(error);
  }
  if (probe.run.state != runs::state::failed && probe.run.state != runs::state::lost) return "";
  return probe.run.cause.empty() ? "its worker has failed" : probe.run.cause;
}

/// A probe that is over in one request. The error is empty if it has succeeded.
std::pair<std::string, std::string> answer_and_error(const Call& call, runs::ProbeRequest request) {
  runs::Queue& queue = call.services.runs;
  const runs::RunId id = runs::start_probe(queue, call.caller(), std::move(request));
  const runs::Probe probe = runs::await_probe(queue, call.caller(), id, longest_answer);
  if (probe.run.has_ended() && (!probe.answer.empty() || !error_of(probe).empty()))
    return {probe.answer, error_of(probe)};
  runs::steer_probe(queue, call.caller(), id, runs::wish::stop);
  return {"", fmt::format("there was no answer within {} seconds", longest_answer.count())};
}

void fields(Call& call) {
  const JsonObject body(call.exchange.read_body(max_document_json_bytes));
  body.allow_only({"path", "text", "step", "parameters", "environment"});
  const auto [answer, error] = answer_and_error(call, about_step(call, body, "fields"));
  if (!error.empty()) throw Refusal(Reason::rejected, "{}", error);
  call.exchange.reply(Json().members_of(answer));
}

void test_connection(Call& call) {
  const JsonObject body(call.exchange.read_body(max_document_json_bytes));
  body.allow_only({"path", "text", "name", "environment"});
  runs::ProbeRequest probe{run_request_of(body), "connection"};
  const meta::Path path = probe.request.path;
  if (path.is_runnable()) {
    probe.subject = body.required_text("name");
  } else if (path.kind() != meta::Kind::connection) {
    throw Refusal(Reason::bad_request, "{} does not end in .kdb, .ktr or .kjb", path.text());
  }
  const std::optional<std::string> text = body.text("text");
  probe.bytes = text ? bytes_of(call, path, *text)
                     : store::Snapshot(call.services.repository, call.caller()).read(path, false).bytes;
  const std::int64_t start = runs::now();
  const auto [answer, error] = answer_and_error(call, std::move(probe));
  const std::int64_t took =
      error.empty() ? JsonObject(answer).integer("milliseconds").value_or(0) : runs::now() - start;
  call.exchange.reply(Json()
                          .flag("ok", error.empty())
                          .text("message", error.empty() ? "Connected." : error)
                          .integer("milliseconds", took));
}

void reply_with_preview(const Call& call, const runs::Probe& probe) {
  const std::string error = error_of(probe);
  const JsonObject answer(probe.answer.empty() ? "{}" : probe.answer);
  std::string_view state = probe.is_paused() ? "paused" : "running";
  if (probe.run.has_ended()) state = !error.empty() ? "failed" : answer.flag("asking") ? "asking" : "finished";
  Json reply = Json().integer("id", -probe.run.id).text("state", state);
  if (!probe.answer.empty()) reply.members_of(probe.answer);
  if (!answer.integer("first_row")) reply.members_of(R"({"fields":[],"rows":[],"first_row":1,"skipped":[]})");
  if (!error.empty() && !answer.text("error")) reply.text("error", error);
  std::string log;
  call.services.repository.database().read([&](store::Connection& sql) {
    constexpr std::int64_t last_bytes = 64 << 10;
    log = runs::read_log(sql, probe.run.id, std::max<std::int64_t>(0, probe.run.log_bytes - last_bytes));
  });
  call.exchange.reply(reply.text("log", log));
}

void start_preview(Call& call) {
  const JsonObject body(call.exchange.read_body(max_document_json_bytes));
  body.allow_only({"path", "text", "step", "rows", "pause_when", "allow_effects", "parameters", "environment"});
  runs::ProbeRequest request = about_step(call, body, "preview");
  constexpr std::int64_t max_rows = 10'000;
  const std::int64_t rows = body.integer("rows").value_or(100);
  if (rows < 1 || rows > max_rows) throw Refusal(Reason::bad_request, "'rows' must be from 1 to {}", max_rows);
  std::vector<runs::Input>& inputs = request.request.inputs;
  inputs.push_back({"option", "rows", std::to_string(rows)});
  if (const auto condition = body.text("pause_when")) inputs.push_back({"option", "pause_when", condition});
  if (body.flag("allow_effects")) inputs.push_back({"option", "allow_effects", "Y"});

  runs::Queue& queue = call.services.runs;
  const runs::RunId id = runs::start_probe(queue, call.caller(), std::move(request));
  // The first answer says whether it must ask, and most previews are over a moment later.
  runs::await_probe(queue, call.caller(), id, longest_answer,
                    [](const runs::Probe& probe) { return probe.has_settled() || !probe.answer.empty(); });
  reply_with_preview(call, runs::await_probe(queue, call.caller(), id, 1s));
}

runs::RunId id_of(const Call& call) {
  return -std::max<runs::RunId>(0, meta::parse_integer<runs::RunId>(call.name).value_or(0));
}

void show_preview(Call& call) {
  reply_with_preview(
      call, runs::await_probe(call.services.runs, call.caller(), id_of(call), call.query.flag("wait") ? 2s : 0s));
}

template <const std::string_view& wanted>
void steer_preview(Call& call) {
  call.exchange.read_body();
  runs::steer_probe(call.services.runs, call.caller(), id_of(call), wanted);
  reply_with_preview(call, runs::await_probe(call.services.runs, call.caller(), id_of(call), 2s));
}

}  // namespace

std::vector<Route> design_routes() {
  return {
      {"POST", "/api/v1/check", check},
      {"POST", "/api/v1/fields", fields},
      {"POST", "/api/v1/connection-tests", test_connection},
      {"POST", "/api/v1/previews", start_preview},
      {"GET", "/api/v1/previews/*", show_preview, {"wait"}},
      {"POST", "/api/v1/previews/*/continue", steer_preview<runs::wish::go_on>},
      {"POST", "/api/v1/previews/*/stop", steer_preview<runs::wish::stop>},
  };
}

}  // namespace samovar::api
