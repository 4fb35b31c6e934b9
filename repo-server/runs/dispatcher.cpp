#include "repo-server/runs/dispatcher.h"

#include <algorithm>

#include "auth/token.h"
#include "meta/error.h"
#include "repo-server/runs/probes.h"
#include "repo-server/runs/shards.h"
#include "repo-server/support/server_log.h"

namespace samovar::runs {
namespace {

constexpr std::int64_t second = 1000;
constexpr std::int64_t hour = 3600 * second;
constexpr std::chrono::milliseconds longest_nap(200);
/// A worker that is told to stop ends itself after 10 seconds.
constexpr std::int64_t time_to_stop = 15 * second;
/// A daemon vouches for the runs that it is starting every second.
constexpr std::int64_t time_to_start = 5 * second;

Ending ending_of(const Run& run, const Executor::Exit& exit) {
  if (exit.passed_memory_limit) {
    return {.state = state::failed,
            .cause = fmt::format("it passed its limit of {} MB of memory", run.limits.megabytes)};
  }
  if (run.is_stopping())
    return {.state = run.wanted == wish::stop ? state::stopped : state::failed, .cause = run.cause};
  return {.state = run.state == state::running ? state::lost : state::failed, .cause = "its worker " + exit.how};
}

}  // namespace

Dispatcher::Dispatcher(Queue& queue, std::unique_ptr<Executor> executor)
    : queue_(queue), executor_(std::move(executor)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

Dispatcher::~Dispatcher() {
  thread_.request_stop();
  queue_.states().ring();
}

void Dispatcher::work(const std::stop_token& stop) {
  std::int64_t next_round = 0;
  std::int64_t next_forgetting = 0;
  for (std::uint64_t rings = queue_.states().rings(); !stop.stop_requested(); rings = queue_.states().rings()) {
    try {
      if (executor_) std::ranges::move(executor_->collect(), std::back_inserter(exits_));
      for (; !exits_.empty(); exits_.pop_back()) settle(exits_.back());
      if (executor_) take_from_queue();
      if (now() >= next_round) {
        next_round = now() + second;
        look_after_all();
      }
      if (now() >= next_forgetting) {
        stop_abandoned();
        if (!forget_some()) next_forgetting = now() + hour;
      }
      queue_.states().wait(rings, longest_nap);
    } catch (const std::exception& failure) {
      log_event("dispatcher", {{"error", failure.what()}});
      // While the database is away, no worker can be heard.
      listening_since_ = now();
      queue_.states().wait(rings, std::chrono::seconds(2));
    }
  }
}

void Dispatcher::look_after_all() {
  std::vector<Run> runs;
  queue_.repository().database().read([&](Connection& sql) { runs = under_way(sql); });
  for (const Run& run : runs) look_after(run);
  steer_shards(queue_);
  tidy_probes(queue_);
  // Such as one that was stopped while its worker waited for a machine.
  for (const RunId id : own_) {
    if (std::ranges::find(runs, id, &Run::id) == runs.end()) executor_->kill(id);
  }
}

void Dispatcher::stop_abandoned() {
  std::vector<Run> abandoned;
  queue_.repository().database().read([&](Connection& sql) {
    abandoned =
        select_runs(sql, "state = ? and wanted = ? and queued_at < ?", {state::queued, wish::pause, now() - 24 * hour});
  });
  for (const Run& seen : abandoned) {
    update(seen.id, [](Connection& sql, Run& run) {
      if (run.state == state::queued) end_run(sql, run, {state::stopped, 1, 0, "it was held in the queue for a day"});
      return run.has_ended();
    });
  }
}

bool Dispatcher::forget_some() {
  bool has_more = false;
  queue_.repository().database().write(
      [&](Connection& sql) { has_more = forget_runs(sql, now() - queue_.policy().keep_days * 24 * hour); });
  return has_more;
}

std::vector<Run> Dispatcher::under_way(Connection& sql) const {
  return select_runs(sql, "state in (?, ?)", {state::starting, state::running});
}

void Dispatcher::take_from_queue() {
  const auto due = [&](Connection& sql) {
    std::vector<Run> runs = select_runs(sql, "state = ? and wanted = '' and id > 0 order by id limit ?",
                                        {state::queued, queue_.policy().max_running});
    if (!runs.empty()) {
      const std::int64_t busy =
          std::ranges::count(under_way(sql), false, &Run::is_probe) - count_waiting_for_shards(sql);
      runs.resize(std::clamp(queue_.policy().max_running - busy, std::int64_t{0}, std::ssize(runs)));
    }
    // Someone is waiting for each of these, and they have a limit of their own.
    std::ranges::move(select_runs(sql, "state = ? and id < 0", {state::queued}), std::back_inserter(runs));
    return runs;
  };
  store::Database& database = queue_.repository().database();
  bool has_work = false;
  database.read([&](Connection& sql) { has_work = !due(sql).empty(); });
  if (!has_work) return;

  std::vector<std::pair<Run, std::string>> taken;
  database.write([&](Connection& sql) {
    sql.query(fmt::format("select last_run from sv_run_counter where id = 1{}", sql.dialect().for_update));
    for (const Run& seen : due(sql)) {
      const std::optional<Run> run = lock_run(sql, seen.id);
      if (!run || run->state != state::queued) continue;
      const std::string& token = taken.emplace_back(*run, auth::Token::generate().text).second;
      sql.query("update sv_run set state = ?, heard_at = ?, token_sha256 = ? where id = ?",
                {state::starting, now(), store::Bytes{auth::Token::hash_of(token)}, run->id});
    }
  });
  for (const auto& [run, token] : taken) {
    own_.insert(run.id);
    try {
      executor_->start(run, token);
    } catch (const std::exception& error) {
      exits_.push_back({run.id, fmt::format("could not be started: {}", error.what())});
    }
  }
}

void Dispatcher::settle(const Executor::Exit& exit) {
  update(exit.run, [&](Connection& sql, Run& run) {
    if (run.state == state::queued) return false;
    end_run(sql, run, ending_of(run, exit));
    return true;
  });
  if (const auto own = own_.find(exit.run); own != own_.end()) own_.erase(own);
}

void Dispatcher::look_after(const Run& seen) {
  const auto silence_of = [&](const Run& run) { return now() - std::max(run.heard_at, listening_since_); };
  if (seen.state == state::starting) {
    return update(seen.id, [&](Connection& sql, Run& run) {
      if (run.state != state::starting) return false;
      if (own_.contains(run.id)) sql.query("update sv_run set heard_at = ? where id = ?", {now(), run.id});
      if (own_.contains(run.id) || silence_of(run) < time_to_start) return false;
      // Its daemon is gone. Without the token, a worker that is still on its way cannot begin.
      run.state = state::queued;
      sql.query("update sv_run set state = ?, token_sha256 = null where id = ?", {run.state, run.id});
      return true;
    });
  }

  // By then the worker has given up by itself, so a run that is called lost is not still at work.
  const std::int64_t longest_silence =
      queue_.policy().patience * second + std::min(time_to_stop, queue_.policy().patience * second);
  const bool is_overdue = seen.limits.seconds > 0 && now() > seen.started_at + seen.limits.seconds * second;
  if (silence_of(seen) > longest_silence) {
    update(seen.id, [&](Connection& sql, Run& run) {
      if (silence_of(run) <= longest_silence) return false;
      end_run(sql, run,
              ending_of(run, {run.id, fmt::format("was not heard from for {} seconds", longest_silence / second)}));
      if (executor_) executor_->kill(run.id);
      return true;
    });
  } else if (is_overdue && !seen.is_stopping()) {
    update(seen.id, [&](Connection& sql, Run& run) {
      if (run.is_stopping()) return false;
      set_wish(sql, run, wish::abort, fmt::format("it passed its limit of {} seconds", run.limits.seconds));
      return true;
    });
  } else if (executor_ && seen.is_stopping() && now() > seen.wanted_at + time_to_stop) {
    executor_->kill(seen.id);
  }
}

void Dispatcher::update(RunId id, const std::function<bool(Connection&, Run&)>& change) {
  std::optional<Run> run;
  bool has_changed = false;
  queue_.repository().database().write([&](Connection& sql) {
    run = lock_run(sql, id);
    has_changed = run && !run->has_ended() && change(sql, *run);
  });
  if (has_changed) queue_.changed(*run);
}

}  // namespace samovar::runs
