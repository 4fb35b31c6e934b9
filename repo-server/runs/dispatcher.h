#pragma once

#include <functional>
#include <set>
#include <thread>

#include "repo-server/runs/executor.h"
#include "repo-server/runs/queue.h"

namespace samovar::runs {

/// A daemon's thread that takes runs from the queue, enforces their limits, finds those that are lost and forgets old
/// ones. Any number may share a database. When it ends, its workers go on, and report to whichever daemon answers.
class Dispatcher {
 public:
  /// With no executor, it starts nothing.
  Dispatcher(Queue& queue, std::unique_ptr<Executor> executor);
  ~Dispatcher();

 private:
  void work(const std::stop_token& stop);
  void take_from_queue();
  void settle(const Executor::Exit& exit);
  void look_after_all();
  void look_after(const Run& seen);
  void stop_abandoned();
  /// Returns whether more runs are old enough.
  bool forget_some();
  /// Calls `change` with the run locked, unless it has ended. It returns whether it changed the run's state or wish.
  void update(RunId id, const std::function<bool(Connection&, Run&)>& change);
  std::vector<Run> under_way(Connection& sql) const;

  Queue& queue_;
  std::unique_ptr<Executor> executor_;
  std::multiset<RunId> own_;
  std::vector<Executor::Exit> exits_;  ///< Kept until the database has them.
  std::int64_t listening_since_ = now();
  std::jthread thread_;
};

}  // namespace samovar::runs
