#include "engine/jobs/job.h"

#include <algorithm>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <system_error>

#include "engine/database/logged_run.h"
#include "engine/jobs/job_plan.h"
#include "engine/jobs/job_trail.h"
#include "engine/jobs/log_tail.h"
#include "engine/jobs/resumption.h"
#include "engine/runtime/supervisor.h"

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
  Blame blame;
  const Variables::Map* variables = nullptr;  ///< To put back first, when a job is resumed.
  std::string_view reason = "start";          ///< For the trail.

  /// Makes this the visit to an entry that follows the one that has just run.
  void go_on_to(std::size_t next, const JobPlan& plan) {
    const auto is_unconditional = [&](const JobPlan::Link& link) {
      return link.to == next && link.when == meta::Hop::When::always;
    };
    reason = result.success ? "Followed link after success" : "Followed link after failure";
    if (std::ranges::any_of(plan.entries[entry].links, is_unconditional)) reason = "Followed unconditional link";
    entry = next;
  }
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

  Result run(Result previous, std::vector<ResumePoint>* resume_points) {
    keeps_points_ = resume_points != nullptr;
    const std::vector<ResumePoint> resumed = keeps_points_ ? std::move(*resume_points) : std::vector<ResumePoint>();
    const std::stop_callback pass_on(call_.stop, [this] { stop_.request_stop(); });
    const bool repeats = call_.scope.caller() == nullptr && plan_.entries.front().node->element->flag_at("repeat");
    const std::int64_t number = call_.scope.caller() == nullptr ? 0 : previous.entry_number + 1;
    const std::vector<std::jthread> timers = logged_run_.watch();
    std::vector<Visit> first =
        resumed.empty() ? std::vector<Visit>{{0, std::move(previous), number}} : visits_to(resumed);
    Result result;
    do {
      result = walk(std::exchange(first, {{0, {}, number}}), nullptr).value_or(Result());
      if (keeps_points_) *resume_points = points_.take();
    } while (repeats && !stop_.stop_requested());
    // Whoever stopped it, a job that did not get to its end has failed.
    if (stop_.stop_requested()) result.errors = std::max<std::int64_t>(result.errors, 1);
    result.success = result.success && result.errors == 0;
    logged_run_.end(result, stop_.stop_requested());
    return result;
  }

 private:
  /// The first to make is the last. Throws UserError if the job has no such entry.
  std::vector<Visit> visits_to(const std::vector<ResumePoint>& points) const {
    std::vector<Visit> visits;
    for (const ResumePoint& point : points) {
      const auto entry = std::ranges::find_if(plan_.entries, [&](const JobPlan::Entry& each) {
        return each.node->name == point.entry && each.node->copy == point.box;
      });
      if (entry == plan_.entries.end()) throw UserError("the job has no entry '{}' to resume at", point.entry);
      log_.minimal("Resuming at entry [{}]", point.entry);
      visits.insert(visits.begin(),
                    {static_cast<std::size_t>(entry - plan_.entries.begin()), point.previous, 1, {}, &point.variables});
    }
    return visits;
  }

  ResumePoint point_at(std::size_t index, const Result& previous) const {
    const meta::Node& node = *plan_.entries[index].node;
    return {std::string(node.name), node.copy, call_.scope.variables().all(), previous};
  }

  void put_back(const Variables::Map& wanted) const {
    Variables& variables = call_.scope.variables();
    for (const auto& [name, value] : variables.all()) variables.remove(name);
    for (const auto& [name, value] : wanted) variables.set(name, value);
  }

  bool may_go_on() const {
    if (Supervisor* supervisor = session_.supervisor()) supervisor->wait_while_paused(stop_.get_token());
    return !stop_.stop_requested();
  }

  /// Returns the result of the last branch, with the errors of all. `group` is the one that this walk is a branch of.
  std::optional<Result> walk(std::vector<Visit> due, BranchGroup* group) {
    std::optional<Result> outcome;
    const auto end_branch = [&](Result end) {
      if (outcome) end.errors += outcome->errors;
      outcome = std::move(end);
    };
    while (!due.empty() && may_go_on()) {
      Visit visit = std::move(due.back());
      due.pop_back();
      const JobPlan::Entry& entry = plan_.entries[visit.entry];
      if (visit.variables != nullptr) put_back(*std::exchange(visit.variables, nullptr));
      ResumePoint before = keeps_points_ ? point_at(visit.entry, visit.result) : ResumePoint();
      trail_.entry_starts(entry.node->name, visit.reason);
      execute(entry, visit.result, visit.number++);
      trail_.entry_ends(entry.node->name, visit.result);
      if (keeps_points_) visit.blame.note(*entry.node, visit.result.success, std::move(before));

      const std::vector<std::size_t> next = successors(entry, visit.result.success);
      if (next.empty() || stop_.stop_requested()) {
        if (keeps_points_) leave_points(visit, next);
        end_branch(std::move(visit.result));
      } else if (!entry.launches_in_parallel || next.size() == 1) {
        std::for_each(next.rbegin(), next.rend() - 1,
                      [&](std::size_t to) { due.emplace_back(visit).go_on_to(to, plan_); });
        due.emplace_back(std::move(visit)).go_on_to(next.front(), plan_);
      } else if (group != nullptr && due.empty()) {
        launch(next, visit, *group);
      } else {
        BranchGroup own(visit.result, log_);
        launch(next, visit, own);
        end_branch(own.join());
      }
    }
    for (; keeps_points_ && !due.empty(); due.pop_back()) {
      ResumePoint point = point_at(due.back().entry, due.back().result);
      if (due.back().variables != nullptr) point.variables = *due.back().variables;
      points_.add(std::move(point));
    }
    return outcome;
  }

  /// At the end of a branch. If it has `next` entries, it was stopped.
  void leave_points(const Visit& last, const std::vector<std::size_t>& next) {
    if (last.result.success && !next.empty()) {
      for (const std::size_t entry : next) points_.add(point_at(entry, last.result));
    } else if (last.blame.point && (last.result.errors > 0 || (stop_.stop_requested() && !last.result.success))) {
      points_.add(*last.blame.point);
    }
  }

  void launch(const std::vector<std::size_t>& entries, const Visit& fork, BranchGroup& group) {
    for (const std::size_t entry : entries) {
      log_.basic("Launched job entry [{}] in parallel.", plan_.entries[entry].node->name);
      Visit visit = fork;
      visit.go_on_to(entry, plan_);
      group.launch(entry, [this, visit, &group] { return walk({visit}, &group); });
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
    const auto start = std::chrono::system_clock::now();
    const auto logged = std::make_shared<LogTail>();
    EntryContext context{session_, call_.scope, log_.about(std::string(name)).also_to(logged), stop_, result, name,
                         number,   &trail_};
    Supervisor* const supervisor = is_start ? nullptr : session_.supervisor();
    if (supervisor != nullptr) supervisor->entry_started(call_.scope, name, start);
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
    if (supervisor != nullptr) supervisor->entry_finished(call_.scope, name, result, start);
    if (!is_start) log_.basic("Finished job entry [{}] (result=[{}])", name, result.success);
  }

  Session& session_;
  const Call& call_;
  const JobPlan& plan_;
  const Log& log_;
  LoggedRun& logged_run_;
  std::stop_source stop_;
  JobTrail trail_{call_.scope.definition().name(), call_.callers_trail};
  bool keeps_points_ = false;
  ResumePoints points_;
};

}  // namespace

Result run_job(Session& session, Call call, std::vector<ResumePoint>* resume_points) {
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
  Result result = JobRun(session, call, plan, log, logged).run(std::move(call.previous), resume_points);
  if (is_outermost) log.minimal("Job execution finished");
  result.started = true;
  result.stopped = call.stop.stop_requested();
  return result;
}

}  // namespace samovar::engine
