#include "engine/jobs/job.h"

#include <algorithm>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <system_error>

#include "engine/database/logged_run.h"
#include "engine/jobs/job_plan.h"
#include "engine/jobs/log_tail.h"

namespace samovar::engine {
namespace {

bool are_same_rows(const ResultRows& left, const ResultRows& right) {
  return std::ranges::equal(left.batches, right.batches, {}, &Batch::columns, &Batch::columns);
}

bool have_same_types(const ResultRows& left, const ResultRows& right) {
  return std::ranges::equal(left.layout, right.layout, {}, &Field::type, &Field::type);
}

/// An entry that is due to run, and what the entry before it left.
struct Visit {
  std::size_t entry = 0;
  Result result;
  std::int64_t number = 0;
};

/// Branches that run side by side. A branch that forks again adds to the same group and need not wait, so that a loop
/// through a fork piles up no threads.
class BranchGroup {
 public:
  BranchGroup(Result at_fork, const Log& log) : merged_(std::move(at_fork)), log_(log) {
    merged_.errors = merged_.files_retrieved = 0;
    merged_.lines = {};
  }

  /// `walk` returns where the branch ends, or nothing if it has only forked.
  void launch(std::size_t first_entry, std::function<std::optional<Result>()> walk) {
    const std::scoped_lock lock(mutex_);
    threads_.remove_if(
        [](const auto& done) { return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    try {
      threads_.push_back(std::async(std::launch::async, [this, first_entry, walk = std::move(walk)] {
        try {
          if (std::optional<Result> end = walk()) add(first_entry, std::move(*end));
        } catch (const std::exception& fault) {
          add(first_entry, {.errors = 1});
          log_.error("{}", fault.what());
        }
      }));
    } catch (const std::system_error& failure) {
      log_.error("cannot start a parallel branch: {}", failure.what());
      ++merged_.errors;
    }
  }

  /// Waits for every branch. The rows are those that the branches made, or if none did, those at the fork.
  Result join() {
    for (std::unique_lock lock(mutex_); !threads_.empty(); lock.lock()) {
      const std::future<void> oldest = std::move(threads_.front());
      threads_.pop_front();
      lock.unlock();
      oldest.wait();
    }
    if (!new_rows_.empty()) merged_.rows = {new_rows_.begin()->second.layout};
    for (const auto& [entry, rows] : new_rows_) {
      if (have_same_types(merged_.rows, rows)) {
        std::ranges::copy(rows.batches, std::back_inserter(merged_.rows.batches));
      } else {
        log_.minimal("Parallel branches made result rows with different fields: only those like the first's go on.");
      }
    }
    merged_.success = merged_.errors == 0;
    return std::move(merged_);
  }

 private:
  void add(std::size_t first_entry, Result end) {
    const std::scoped_lock lock(mutex_);
    merged_.errors += end.errors;
    merged_.lines += end.lines;
    merged_.files_retrieved += end.files_retrieved;
    merged_.log_text = std::move(end.log_text);
    for (const ResultFile& file : end.files) merged_.files.add(file);
    if (!end.rows.batches.empty() && !are_same_rows(end.rows, merged_.rows))
      new_rows_[first_entry] = std::move(end.rows);
  }

  std::mutex mutex_;
  Result merged_;
  std::map<std::size_t, ResultRows> new_rows_;
  const Log& log_;
  std::list<std::future<void>> threads_;
};

/// Walks a job's hops, depth first. It keeps a list of the entries that are due instead of recursing, so that a loop
/// takes no more memory for going round.
class JobRun {
 public:
  JobRun(Session& session, const Call& call, const JobPlan& plan, const Log& log, LoggedRun& logged)
      : session_(session), call_(call), plan_(plan), log_(log), logged_run_(logged) {}

  Result run(Result previous) {
    const std::stop_callback pass_on(call_.stop, [this] { stop_.request_stop(); });
    const bool repeats = call_.scope.caller() == nullptr && plan_.entries.front().node->element->flag_at("repeat");
    const std::int64_t number = call_.scope.caller() == nullptr ? 0 : previous.entry_number + 1;
    const std::vector<std::jthread> timers = logged_run_.watch();
    Result result;
    do {
      result = walk({0, std::exchange(previous, {}), number}, nullptr).value_or(Result());
    } while (repeats && !stop_.stop_requested());
    // Whoever stopped it, a job that did not get to its end has failed.
    if (stop_.stop_requested()) result.errors = std::max<std::int64_t>(result.errors, 1);
    result.success = result.success && result.errors == 0;
    logged_run_.end(result, stop_.stop_requested());
    return result;
  }

 private:
  /// Returns the result of the last branch, with the errors of all. `group` is the one that this walk is a branch of.
  std::optional<Result> walk(Visit first, BranchGroup* group) {
    std::optional<Result> outcome;
    const auto end_branch = [&](Result end) {
      if (outcome) end.errors += outcome->errors;
      outcome = std::move(end);
    };
    std::vector<Visit> due;
    due.push_back(std::move(first));
    while (!due.empty() && !stop_.stop_requested()) {
      auto [index, result, number] = std::move(due.back());
      due.pop_back();
      const JobPlan::Entry& entry = plan_.entries[index];
      execute(entry, result, number++);
      const std::vector<std::size_t> next = successors(entry, result.success);
      if (next.empty() || stop_.stop_requested()) {
        end_branch(std::move(result));
      } else if (!entry.launches_in_parallel || next.size() == 1) {
        std::for_each(next.rbegin(), next.rend() - 1, [&](std::size_t to) { due.push_back({to, result, number}); });
        due.push_back({next.front(), std::move(result), number});
      } else if (group != nullptr && due.empty()) {
        launch(next, result, number, *group);
      } else {
        BranchGroup own(result, log_);
        launch(next, result, number, own);
        end_branch(own.join());
      }
    }
    return outcome;
  }

  void launch(const std::vector<std::size_t>& entries, const Result& result, std::int64_t number, BranchGroup& group) {
    for (const std::size_t entry : entries) {
      log_.basic("Launched job entry [{}] in parallel.", plan_.entries[entry].node->name);
      group.launch(entry, [this, entry, result, number, &group] { return walk({entry, result, number}, &group); });
    }
  }

  static std::vector<std::size_t> successors(const JobPlan::Entry& entry, bool success) {
    using When = meta::Hop::When;
    std::vector<std::size_t> next;
    for (const JobPlan::Link& link : entry.links) {
      if (link.when == When::always || (entry.traits.evaluates && (link.when == When::on_true) == success)) {
        next.push_back(link.to);
      }
    }
    return next;
  }

  void execute(const JobPlan::Entry& entry, Result& result, std::int64_t number) {
    const std::string_view name = entry.node->name;
    const bool is_start = &entry == &plan_.entries.front();
    if (!is_start) log_.basic("Starting entry [{}]", name);
    if (!entry.traits.keeps_errors) result.errors = 0;
    const auto logged = std::make_shared<LogTail>();
    EntryContext context{session_, call_.scope, log_.about(std::string(name)).also_to(logged), stop_, result,
                         name,     number};
    logged_run_.entry_begins(*entry.node);
    try {
      result.success = entry.action(context);
    } catch (const std::exception& failure) {
      context.log.error("{}:{}: {}", call_.scope.definition().document.source(), entry.node->element->line,
                        failure.what());
      result.success = false;
      ++result.errors;
    }
    logged->add_to(result.log_text);
    logged_run_.entry_ends(*entry.node, result);
    if (!is_start) log_.basic("Finished job entry [{}] (result=[{}])", name, result.success);
  }

  Session& session_;
  const Call& call_;
  const JobPlan& plan_;
  const Log& log_;
  LoggedRun& logged_run_;
  std::stop_source stop_;
};

}  // namespace

Result run_job(Session& session, Call call) {
  const Definition& job = call.scope.definition();
  LoggedRun logged(session, call);
  const Log log = call.log.about(job.name());
  const JobPlan plan(job.document);
  if (!plan.problems.empty() || !logged.begin()) {
    if (plan.lacks_types) log.error("Can't run job due to plugin missing");
    for (const Problem& problem : plan.problems) {
      log.error("{}:{}: {}{}", job.document.source(), problem.line,
                problem.node.empty() ? "" : fmt::format("entry '{}': ", problem.node), problem.message);
    }
    return {.success = false, .errors = 1, .started = false, .rows = call.previous.rows, .files = call.previous.files};
  }
  const bool is_outermost = call.scope.caller() == nullptr;
  if (is_outermost) log.minimal("Start of job execution");
  Result result = JobRun(session, call, plan, log, logged).run(std::move(call.previous));
  if (is_outermost) log.minimal("Job execution finished");
  result.started = true;
  result.stopped = call.stop.stop_requested();
  return result;
}

std::vector<Problem> check_job(const meta::Document& document) { return JobPlan(document).problems; }

}  // namespace samovar::engine
