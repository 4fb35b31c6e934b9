#include "engine/runtime/worker_pool.h"

#include <algorithm>
#include <exception>
#include <utility>

namespace samovar::engine {

struct WorkerPool::Task {
  OrderedWork::Piece piece;
  std::condition_variable* owner = nullptr;
  OrderedWork::FollowUp follow_up;
  bool claimed = false;
  bool done = false;
};

WorkerPool::~WorkerPool() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  task_added_.notify_all();
}

void WorkerPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    task_added_.wait(lock, [&] { return closing_ || !unclaimed_.empty(); });
    if (closing_) return;
    const std::shared_ptr<Task> task = unclaimed_.front();
    perform(*task, lock);
  }
}

void WorkerPool::perform(Task& task, std::unique_lock<std::mutex>& lock) {
  task.claimed = true;
  std::erase_if(unclaimed_, [&](const auto& other) { return other.get() == &task; });
  lock.unlock();
  try {
    task.follow_up = task.piece();
  } catch (...) {
    task.follow_up = [error = std::current_exception()] { std::rethrow_exception(error); };
  }
  task.piece = nullptr;
  lock.lock();
  task.done = true;
  task.owner->notify_one();
}

void OrderedWork::add(Piece piece) {
  {
    const std::lock_guard lock(pool_.mutex_);
    under_way_.push_back(std::make_shared<WorkerPool::Task>(WorkerPool::Task{std::move(piece), &task_done_}));
    pool_.unclaimed_.push_back(under_way_.back());
    // A lone piece, which is all that a small run has, is not worth starting a thread for.
    if (under_way_.size() > pool_.threads_.size() + 1 && pool_.threads_.size() < pool_.size_) {
      pool_.threads_.emplace_back([&pool = pool_] { pool.serve(); });
    }
  }
  pool_.task_added_.notify_one();
  follow_up_until(pool_.size_ == 0 ? 0 : 2 * pool_.size_ + 1);
}

void OrderedWork::drain() { follow_up_until(0); }

void OrderedWork::follow_up_until(std::size_t left) {
  std::unique_lock lock(pool_.mutex_);
  while (!under_way_.empty()) {
    if (under_way_.front()->done) {
      FollowUp follow_up = std::exchange(under_way_.front()->follow_up, nullptr);
      under_way_.pop_front();
      lock.unlock();
      std::exchange(follow_up, nullptr)();
      lock.lock();
    } else if (under_way_.size() <= left) {
      return;
    } else if (const auto open = std::ranges::find_if(under_way_, [](const auto& task) { return !task->claimed; });
               open != under_way_.end()) {
      pool_.perform(**open, lock);
    } else {
      task_done_.wait(lock);
    }
  }
}

void OrderedWork::abandon() {
  std::unique_lock lock(pool_.mutex_);
  std::erase_if(pool_.unclaimed_, [&](const auto& task) { return task->owner == &task_done_; });
  for (const auto& task : under_way_) task_done_.wait(lock, [&] { return task->done || !task->claimed; });
  under_way_.clear();
}

}  // namespace samovar::engine
