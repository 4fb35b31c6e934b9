#include "repo-server/runs/worker_calls.h"

#include <algorithm>

#include "auth/token.h"
#include "meta/obfuscation.h"
#include "meta/password_mask.h"
#include "repo-server/runs/foreign.h"
#include "repo-server/runs/probes.h"
#include "repo-server/store/probe_files.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/sealed_secrets.h"

namespace samovar::runs {
namespace {

using store::Reason;
using store::Refusal;

Run only_run(std::vector<Run> found) {
  if (found.empty()) throw Refusal(Reason::unauthenticated, "the token is that of no run which is under way");
  return std::move(found.front());
}

void check_texts(const Report& report) {
  store::require_text("a report's log", report.log, std::size_t{2} << 20);
  if (report.outcome) store::require_text("the state for resuming", report.outcome->resume_state, std::size_t{4} << 20);
  store::require_text("the answer", report.answer, std::size_t{8} << 20);
  for (const std::vector<EntryRecord>& entries :
       {report.entries, report.running_entries.value_or(std::vector<EntryRecord>())}) {
    for (const EntryRecord& entry : entries) {
      for (const std::string& name : {entry.job, entry.name}) store::require_text("a name", name, meta::max_path_bytes);
    }
  }
  for (const StepRecord& step : report.steps) {
    for (const std::string& name : {step.transformation, step.name, step.path})
      store::require_text("a name", name, meta::max_path_bytes);
  }
}

/// The passwords in what a run has read, in each spelling that a step could come by.
meta::PasswordMask passwords_read_by(Connection& sql, const auth::Keyring& keys, RunId run) {
  std::vector<Id> ids;
  for (const store::Version& used : read_uses(sql, run)) {
    if (used.secrets != 0) ids.push_back(used.secrets);
  }
  meta::PasswordMask passwords;
  for (const auto& [id, secrets] : store::read_secrets(sql, keys, ids)) {
    for (const meta::Secret& secret : secrets) {
      for (const std::string& spelling :
           {secret.value, secret.written, meta::escape_xml(secret.value), meta::deobfuscate(secret.value)})
        passwords.add(spelling);
    }
  }
  return passwords;
}

Ending ending_of(const Run& run, const Report::Outcome& outcome) {
  if (!outcome.stopped)
    return {outcome.exit_status == 0 ? state::succeeded : state::failed, outcome.exit_status, outcome.errors};
  return {run.wanted == wish::abort ? state::failed : state::stopped, 1, outcome.errors,
          run.is_stopping() ? run.cause : "its worker was told to stop"};
}

}  // namespace

WorkerCall::WorkerCall(Queue& queue, store::Accounts& accounts, std::string_view token)
    : queue_(queue), accounts_(accounts), token_hash_(auth::Token::hash_of(token)) {
  queue_.repository().database().read(
      [&](Connection& sql) { run_ = only_run(select_runs(sql, "token_sha256 = ?", {store::Bytes{token_hash_}})); });
}

void WorkerCall::require_state(std::string_view expected) const {
  if (run_.state != expected) throw Refusal(Reason::conflict, "run {} is {}, not {}", run_.id, run_.state, expected);
}

void WorkerCall::lock(Connection& sql, std::string_view expected) {
  run_ = only_run(select_runs(sql, fmt::format("id = ? and token_sha256 = ?{}", sql.dialect().for_update),
                              {run_.id, store::Bytes{token_hash_}}));
  require_state(expected);
}

store::Caller WorkerCall::caller() const {
  require_state(state::running);
  return accounts_.runner(run_.user_id);
}

WorkerCall::Order WorkerCall::begin() {
  require_state(state::starting);
  store::Repository& repository = queue_.repository();
  Order order;
  std::optional<std::string> refusal;
  try {
    repository.database().read([&](Connection& sql) { order.inputs = read_inputs(sql, run_, &repository.keys()); });
    const store::Caller runner = accounts_.runner(run_.user_id);
    runner.access.in(run_.revision).require(auth::Right::run, run_.path);
    order.start = run_.is_probe() ? start_probe_run(queue_, runner, run_, false)
                                  : store::start_run(repository, runner, queue_.types(),
                                                     {run_.path, std::to_string(run_.revision), run_.environment,
                                                      brings_own_document(order.inputs)});
  } catch (const Refusal& error) {
    refusal = error.what();
  } catch (const auth::Forbidden& error) {
    refusal = error.what();
  }
  repository.database().write([&](Connection& sql) {
    lock(sql, state::starting);
    if (refusal) return end_run(sql, run_, {.state = state::failed, .cause = *refusal});
    run_.state = state::running;
    sql.query(
        "update sv_run set state = ?, started_at = ?, heard_at = ?, connections = ?, environment_id = ?, "
        "environment_number = ? where id = ?",
        {run_.state, now(), now(), order.start.versions.connections, order.start.versions.environment,
         order.start.environment_number, run_.id});
  });
  queue_.changed(run_);
  if (refusal) throw Refusal(Reason::rejected, "{}", *refusal);
  return order;
}

store::Snapshot::File WorkerCall::read(const meta::Path& path, Reading reading) {
  const store::Caller runner = caller();
  const store::RunFiles::Versions versions{run_.revision, run_.connections, run_.environment_id};
  if (run_.is_probe()) {
    using Use = store::ProbeFiles::Use;
    const bool for_plan = reading == Reading::for_plan;
    // No step runs before the first answer. One that ran could show the token.
    const bool has_answered = run_.resume != 0 || run_.wanted_at != 0;
    if (for_plan && has_answered) throw auth::Forbidden("a preview that has begun cannot load a sub-transformation");
    return store::ProbeFiles(queue_.repository(), runner, queue_.types(), versions)
        .read(path, for_plan ? Use::connecting : Use::data);
  }
  const store::RunFiles files(queue_.repository(), runner, queue_.types(), versions);
  std::vector<Id> used;
  const bool is_as_stored =
      reading == Reading::as_stored && path.kind() != meta::Kind::connection && path.kind() != meta::Kind::file;
  store::Snapshot::File file = is_as_stored
                                   ? store::Snapshot(queue_.repository(), runner, run_.revision).read(path, false)
                                   : files.read(path, &used);
  used.push_back(file.version.id);
  queue_.repository().database().write([&](Connection& sql) {
    lock(sql, state::running);
    note_uses(sql, run_.id, used);
  });
  return file;
}

bool WorkerCall::record(Connection& sql, const Report& report) {
  lock(sql, state::running);
  const bool is_new = report.number > run_.reports;
  sql.query("update sv_run set heard_at = ?, reports = ? where id = ?",
            {now(), std::max(report.number, run_.reports), run_.id});
  if (!is_new) return false;
  if (report.rows != run_.rows) sql.query("update sv_run set row_count = ? where id = ?", {report.rows, run_.id});
  // The worker keeps to the limit, and then adds the end of the log.
  if (!report.log.empty() && run_.log_bytes <= (queue_.policy().log_megabytes + 1) << 20)
    append_log(sql, run_, passwords_read_by(sql, queue_.repository().keys(), run_.id).apply(report.log));
  write_entries(sql, run_.id, report.entries);
  write_steps(sql, run_.id, report.steps);
  if (report.running_entries) write_running_entries(sql, run_.id, *report.running_entries);
  if (report.pauses && run_.is_probe() && !run_.is_stopping()) hold_probe(sql, run_);
  if (report.outcome) end_run(sql, run_, ending_of(run_, *report.outcome));
  return true;
}

void WorkerCall::report(const Report& report) {
  check_texts(report);
  const std::string left = run_.is_probe() ? report.answer : report.outcome.value_or(Report::Outcome()).resume_state;
  if (!left.empty()) {
    queue_.repository().transact([&](store::Transaction& transaction) {
      if (record(transaction.sql(), report)) keep_resume_state(transaction, run_, left);
    });
  } else {
    queue_.repository().database().write([&](Connection& sql) { record(sql, report); });
  }
  if (run_.has_ended()) return queue_.changed(run_);
  if (!report.log.empty() || !left.empty()) queue_.progress().ring();
}

}  // namespace samovar::runs
