#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/files/spill_file.h"
#include "engine/value/batch.h"

namespace samovar::engine {

/// Unwinds a lane when the run stops. It is no std::exception, so that no step catches it by mistake.
struct Stopped {};

struct Pipe;

/// A thread that uses pipes. Only the exchange touches the members.
struct Party {
  std::condition_variable wake;
  std::span<Pipe* const> awaits_rows;
  Pipe* awaits_room = nullptr;
  Party* awaits_end = nullptr;
  bool may_spill = false;
  bool has_left = false;

  bool is_blocked() const { return awaits_room != nullptr || awaits_end != nullptr || !awaits_rows.empty(); }
};

/// A hop between one copy of a step and one copy of another.
struct Pipe {
  std::size_t hop = 0;
  const Layout* layout = nullptr;
  Party* writer = nullptr;
  Party* reader = nullptr;

  struct Spilled {
    SpillFile::Extent extent;
    std::size_t rows = 0;
  };
  std::deque<std::variant<Batch, Spilled>> queue;
  std::size_t queued_rows = 0;
  int times_passed_over = 0;  ///< While it had rows, since the last were taken.
  bool closed = false;        ///< The writer is done.
  bool abandoned = false;     ///< The reader is done.
  SpillFile spill;
};

/// The pipes of one run. A full pipe blocks its writer, unless that would leave a ring of threads waiting for each
/// other: then the writer spills to disk and goes on. One lock guards all, which costs little since batches are large,
/// and lets a thread see such a ring as it closes it. Calls throw Stopped once `stop` has been called.
class Exchange {
 public:
  explicit Exchange(std::size_t pipe_rows) : pipe_rows_(pipe_rows) {}

  /// For setting up, before any thread runs.
  Party& add_party() { return parties_.emplace_back(); }
  Pipe& add_pipe() { return pipes_.emplace_back(); }

  void put(Pipe& pipe, Batch batch);

  struct Delivery {
    Batch batch;
    const Pipe* pipe = nullptr;
  };
  /// The next batch of the first pipe that has one, unless a later pipe has waited long; nothing once all are closed
  /// and empty. They have one reader.
  std::optional<Delivery> take(std::span<Pipe* const> pipes);
  /// The first batch that a pipe has next and in memory, which stays there.
  std::optional<Batch> peek(std::span<Pipe* const> pipes);
  /// Whether `take` would wait.
  bool is_dry(std::span<Pipe* const> pipes);

  /// Closes the pipes that the party writes, and drops what comes down those that it reads.
  void leave(Party& party);
  /// Until `other` has left. Throws UserError if it never can.
  void wait_for(Party& party, Party& other);
  void sleep(Party& party, std::chrono::milliseconds time);

  void stop();
  void throw_if_stopped() const {
    if (stopped_) throw Stopped{};
  }
  /// Cuts every sleep short, from now on.
  void end_sleeps();

 private:
  void block(Party& party, std::unique_lock<std::mutex>& lock);

  std::size_t pipe_rows_;
  std::mutex mutex_;
  std::deque<Party> parties_;
  std::deque<Pipe> pipes_;
  std::atomic<bool> stopped_ = false;
  bool sleeps_ended_ = false;
};

}  // namespace samovar::engine
