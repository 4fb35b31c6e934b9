#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace samovar::engine {

/// Threads that help whoever has more work than one core can do. They start when first needed. Thread-safe.
class WorkerPool {
 public:
  explicit WorkerPool(std::size_t threads) : size_(threads) {}
  ~WorkerPool();

 private:
  friend class OrderedWork;
  struct Task;

  void serve();
  /// Runs the task with the lock released.
  void perform(Task& task, std::unique_lock<std::mutex>& lock);

  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::deque<std::shared_ptr<Task>> unclaimed_;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

/// Spreads pieces of work over the cores, and runs their follow-ups on the owner's thread in the order of adding.
/// The owner works too, so everything gets done however busy the pool is. For one thread.
class OrderedWork {
 public:
  using FollowUp = std::function<void()>;
  /// Must not wait for another thread. What it throws is thrown in place of its follow-up.
  using Piece = std::function<FollowUp()>;

  explicit OrderedWork(WorkerPool& pool) : pool_(pool) {}
  ~OrderedWork() { abandon(); }
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;

  /// Also runs the follow-ups that are due, and waits if enough is under way to keep every core busy.
  void add(Piece piece);
  void drain();
  /// Drops all that is under way, and returns once no piece is running.
  void abandon();
  bool idle() const { return under_way_.empty(); }

 private:
  void follow_up_until(std::size_t left);

  WorkerPool& pool_;
  std::deque<std::shared_ptr<WorkerPool::Task>> under_way_;
  std::condition_variable task_done_;
};

}  // namespace samovar::engine
