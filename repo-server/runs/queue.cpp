#include "repo-server/runs/queue.h"

#include <algorithm>

#include "engine/runtime/log.h"
#include "meta/text.h"
#include "repo-server/runs/foreign.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/run_files.h"
#include "repo-server/support/server_log.h"

namespace samovar::runs {
namespace {

using auth::Right;
using store::Caller;
using store::Reason;
using store::Refusal;

bool may(const Caller& caller, Right right, const Run& run) {
  return caller.access.in(run.revision).allows(right, run.path);
}

bool may_read(const Caller& caller, const store::Version& used) {
  return caller.access.in(used.revision).allows(Right::read, meta::Path(used.path));
}

/// A log, and the names of entries and steps, tell of all that a run has called.
void require_insight(const Caller& caller, const Run& run, const std::vector<store::Version>& uses) {
  const auto is_open = [&](const store::Version& used) {
    return used.is(meta::Kind::connection) || caller.access.in(run.revision).allows(Right::read, meta::Path(used.path));
  };
  if (caller.id != run.user_id && !std::ranges::all_of(uses, is_open)) {
    throw auth::Forbidden(fmt::format("run {} has used something that {} may not read", run.id, caller.access.user()));
  }
}

std::size_t index_of(std::string_view name) { return std::ranges::find(state::all, name) - state::all.begin(); }

std::int64_t within(std::int64_t asked, std::int64_t allowed, std::string_view unit) {
  constexpr std::int64_t largest = 1'000'000'000;
  if (asked < 0 || asked > (allowed > 0 ? allowed : largest)) {
    throw Refusal(Reason::bad_request, "a run on this server may take up to {} {}", allowed > 0 ? allowed : largest,
                  unit);
  }
  return asked > 0 ? asked : allowed;
}

std::string level_named(std::string_view name) {
  for (const auto& level : engine::log_level_choices) {
    if (meta::equal_ignoring_ascii_case(level.code, name)) return std::string(level.code);
  }
  throw Refusal(Reason::bad_request,
                "'{:.40}' is no log level: Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel", name);
}

}  // namespace

void check_inputs(const Request& request, const meta::Document* document) {
  constexpr std::size_t max_name_bytes = 255;
  constexpr std::size_t max_value_bytes = 8 << 20;
  const std::vector<meta::Parameter> declared =
      document != nullptr ? document->parameters() : std::vector<meta::Parameter>();
  for (const Input& input : request.inputs) {
    store::require_text("a name", input.name, max_name_bytes);
    store::require_text("a value", input.value.value(), max_value_bytes);
    if (document != nullptr && input.kind == "parameter" &&
        std::ranges::find(declared, input.name, &meta::Parameter::name) == declared.end()) {
      throw Refusal(Reason::rejected, "{} has no parameter '{}'", request.path.text(), input.name);
    }
  }
}

void Bell::ring() {
  const std::lock_guard lock(mutex_);
  ++rings_;
  rung_.notify_all();
}

std::uint64_t Bell::rings() const {
  const std::lock_guard lock(mutex_);
  return rings_;
}

void Bell::wait(std::uint64_t rings_seen, std::chrono::milliseconds longest) const {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, longest, [&] { return rings_ != rings_seen; });
}

Run Queue::prepare(const Caller& caller, const Request& request) const {
  if (!policy_.refusal.empty()) throw Refusal(Reason::rejected, "{}", policy_.refusal);
  if (!request.path.is_runnable()) {
    throw Refusal(Reason::bad_request, "{} does not end in .ktr or .kjb", request.path.text());
  }
  Caller runner = caller;
  runner.access = caller.access.on_server();
  const bool is_foreign = brings_own_document(request.inputs);
  const store::RunStart start = store::start_run(repository_, runner, types_,
                                                 {.path = request.path,
                                                  .revision = request.revision,
                                                  .environment = request.environment,
                                                  .only_looks = is_foreign,
                                                  .is_trial = true});
  const auth::Access access = caller.access.in(start.versions.revision);
  const auto has = [&](std::string_view kind) { return std::ranges::count(request.inputs, kind, &Input::kind) > 0; };
  for (const Right right : {Right::read, Right::run}) access.require(right, request.path);
  // A variable such as PATH or a connection's host can change what a run does as much as an edit can.
  if (is_foreign || has("variable")) access.require(Right::write, request.path);
  if (has("file")) access.require(Right::admin, meta::Path());

  std::optional<meta::Document> document;
  if (!is_foreign) {
    const store::Snapshot::File file =
        store::Snapshot(repository_, caller, start.versions.revision).read(request.path, false);
    document.emplace(file.bytes, file.version.path);
  }
  check_inputs(request, document ? &*document : nullptr);
  return {.path = document ? meta::Path(document->source()) : request.path,
          .user_id = caller.id,
          .user = caller.access.user(),
          .origin = request.origin,
          .revision = start.versions.revision,
          .tag = start.tag,
          .environment = start.environment,
          .log_level = level_named(request.log_level),
          .limits = {within(request.limits.seconds, policy_.limits.seconds, "seconds"),
                     within(request.limits.megabytes, policy_.limits.megabytes, "MB")},
          .state = std::string(state::queued),
          .queued_at = now()};
}

void Queue::insert(store::Transaction& transaction, const Caller& caller, Run& run,
                   const std::vector<Input>& inputs) const {
  Connection& sql = transaction.sql();
  if (sql.query("select count(*) from sv_run where state = ? and id > 0", {state::queued}).at(0).integer(0) >=
      policy_.max_queued) {
    throw Refusal(Reason::rejected, "the queue is full: {} runs are waiting", policy_.max_queued);
  }
  insert_run(transaction, run, inputs);
  store::audit(sql, caller, {"run.queue", run.path.text(), fmt::format("run {}", run.id), run.revision});
}

Run Queue::submit(const Caller& caller, const Request& request) {
  Run run = prepare(caller, request);
  repository_.transact([&](store::Transaction& transaction) { insert(transaction, caller, run, request.inputs); });
  changed(run);
  return run;
}

Request Queue::request_like(const Caller& caller, const Run& run, const std::string& revision) const {
  // Another revision could be made to print what the run's owner has given it.
  if (!revision.empty() && caller.id != run.user_id && (run.secrets != 0 || run.resume != 0)) {
    caller.access.in(run.revision).require(Right::secrets, run.path);
  }
  Request request{run.path, revision.empty() ? std::to_string(run.revision) : revision, run.environment, run.log_level,
                  run.limits};
  repository_.database().read([&](Connection& sql) { request.inputs = read_inputs(sql, run, &repository_.keys()); });
  return request;
}

Run Queue::repeat(const Caller& caller, RunId id, const std::string& revision) {
  Request request = request_like(caller, find(caller, id), revision);
  request.origin = fmt::format("again {}", id);
  return submit(caller, request);
}

Run Queue::resume(const Caller& caller, RunId id, const std::string& revision) {
  const Run run = find(caller, id);
  if (run.resume == 0) {
    throw Refusal(Reason::rejected, "run {} cannot be resumed: only a job can that failed or was stopped at an entry",
                  id);
  }
  Request request = request_like(caller, run, revision);
  request.origin = fmt::format("resumes {}", id);
  std::erase_if(request.inputs, [](const Input& input) { return input.kind == "resume"; });
  repository_.database().read([&](Connection& sql) {
    request.inputs.push_back({"resume", "", read_resume_state(sql, repository_.keys(), run)});
  });
  return submit(caller, request);
}

Run Queue::steer(const Caller& caller, RunId id, std::string_view wanted) {
  Run run = find(caller, id);
  caller.access.in(run.revision).require(Right::run, run.path);
  repository_.database().write([&](Connection& sql) {
    run = lock_run(sql, id).value_or(run);
    if (run.has_ended())
      throw Refusal(Reason::conflict, "run {} has ended: it {}", id, run.state == state::lost ? "was lost" : run.state);
    if (run.is_stopping() && wanted != wish::stop) throw Refusal(Reason::conflict, "run {} is being stopped", id);
    if (run.is_stopping()) return;
    const std::string cause =
        fmt::format("{} by {}", wanted == wish::stop ? "stopped" : "paused", caller.access.user());
    set_wish(sql, run, wanted, cause);
    const std::string action = fmt::format("run.{}", wanted == wish::go_on ? "continue" : wanted);
    store::audit(sql, caller, {action, run.path.text(), fmt::format("run {}", id)});
  });
  changed(run);
  return run;
}

Run Queue::find(const Caller& caller, RunId id) const {
  std::vector<Run> found;
  repository_.database().read([&](Connection& sql) { found = select_runs(sql, "id = ? and id > 0", {id}); });
  if (found.empty() || !may(caller, Right::read, found.front()))
    throw Refusal(Reason::not_found, "there is no run {}", id);
  return std::move(found.front());
}

Details Queue::details(const Caller& caller, RunId id) const {
  Details all{find(caller, id)};
  repository_.database().read([&](Connection& sql) {
    all = {all.run, read_inputs(sql, all.run), read_uses(sql, id), read_entries(sql, id), read_steps(sql, id)};
  });
  require_insight(caller, all.run, all.uses);
  std::erase_if(all.uses, [&](const store::Version& used) { return !may_read(caller, used); });
  return all;
}

std::vector<Run> Queue::list(const Caller& caller, Filter filter) const {
  if (!filter.state.empty() && index_of(filter.state) == state::all.size()) {
    throw Refusal(Reason::bad_request,
                  "'{:.40}' is no state: queued, starting, running, succeeded, failed, stopped or lost", filter.state);
  }
  // The keys below /a lie between "/a/" and "/a0".
  const std::string stem = filter.path.is_root() ? "" : filter.path.key();
  const std::string first = stem + "/";
  const std::string last = stem + "0";
  const std::string rest = fmt::format(
      "id > 0 and id < ? and state {} ? and queued_at >= ? and (path_key = ? or (path_key >= ? and path_key < ?)) "
      "order by id desc limit ?",
      filter.state.empty() ? "<>" : "=");
  std::vector<Run> shown;
  for (std::int64_t page_size = filter.limit;; page_size = 1000) {
    std::vector<Run> page;
    repository_.database().read([&](Connection& sql) {
      page = select_runs(sql, rest,
                         {filter.before, filter.state, filter.since, store::Bytes{stem}, store::Bytes{first},
                          store::Bytes{last}, page_size});
    });
    for (const Run& run : page) {
      filter.before = run.id;
      if (!may(caller, Right::read, run) ||
          (!filter.user.empty() && meta::name_key(run.user) != meta::name_key(filter.user)))
        continue;
      shown.push_back(run);
      if (std::ssize(shown) == filter.limit) return shown;
    }
    if (std::ssize(page) < page_size) return shown;
  }
}

Run Queue::wait(const Caller& caller, RunId id, std::int64_t log_bytes, std::chrono::milliseconds longest) const {
  const auto deadline = std::chrono::steady_clock::now() + longest;
  while (true) {
    const std::uint64_t rings = progress_.rings();
    Run run = find(caller, id);
    if (run.has_ended() || run.log_bytes > log_bytes || std::chrono::steady_clock::now() >= deadline) {
      if (caller.id != run.user_id)
        repository_.database().read([&](Connection& sql) { require_insight(caller, run, read_uses(sql, id)); });
      return run;
    }
    progress_.wait(rings, std::chrono::milliseconds(200));
  }
}

std::int64_t Queue::times_entered(std::string_view state) const { return entered_.at(index_of(state)); }

void Queue::changed(const Run& run) {
  if (!run.is_probe()) {
    ++entered_.at(index_of(run.state));
    log_event(
        "run",
        {{"run", run.id}, {"path", run.path.text()}, {"user", run.user}, {"state", run.state}, {"cause", run.cause}});
  }
  states_.ring();
  progress_.ring();
}

}  // namespace samovar::runs
