#include "engine/runtime/exchange.h"

#include <algorithm>

#include "engine/runtime/wall_clock.h"
#include "engine/value/packed_rows.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

void release(Party& party) {
  party.awaits_rows = {};
  party.awaits_room = nullptr;
  party.awaits_end = nullptr;
  party.wake.notify_one();
}

void release_reader(const Pipe& pipe) {
  if (std::ranges::count(pipe.reader->awaits_rows, &pipe) > 0) release(*pipe.reader);
}

void release_writer(const Pipe& pipe) {
  if (pipe.writer->awaits_room == &pipe) release(*pipe.writer);
}

bool all_empty_and_some_open(std::span<Pipe* const> pipes) {
  return std::ranges::all_of(pipes, [](const Pipe* pipe) { return pipe->queue.empty(); }) &&
         !std::ranges::all_of(pipes, &Pipe::closed);
}

/// Null if none has rows. Keeping to the hops' order makes small runs alike, and the limit lets every hop move.
Pipe* next_to_read(std::span<Pipe* const> pipes) {
  constexpr int patience = 4;
  Pipe* next = nullptr;
  for (Pipe* pipe : pipes) {
    if (pipe->queue.empty()) continue;
    ++pipe->times_passed_over;
    if (next == nullptr || pipe->times_passed_over > std::max(patience, next->times_passed_over)) next = pipe;
  }
  if (next != nullptr) next->times_passed_over = 0;
  return next;
}

/// If nobody that `start` waits for, directly or not, can move, lets a writer among them spill. False if none can help.
bool break_deadlock(Party& start) {
  std::vector<Party*> reached{&start};
  Party* writer = nullptr;
  const auto reach = [&](Party* party, bool starves_another) {
    if (std::ranges::count(reached, party) == 0) reached.push_back(party);
    // Other writers merely queue behind the ring.
    if (starves_another && writer == nullptr && party->awaits_room != nullptr) writer = party;
  };
  std::size_t next = 0;
  while (next < reached.size()) {
    const Party& party = *reached[next++];
    if (!party.is_blocked()) return true;
    for (const Pipe* pipe : party.awaits_rows) {
      if (!pipe->closed) reach(pipe->writer, true);
    }
    if (party.awaits_end != nullptr) reach(party.awaits_end, true);
    if (party.awaits_room != nullptr) reach(party.awaits_room->reader, false);
  }
  if (writer == nullptr) return false;
  writer->may_spill = true;
  release(*writer);
  return true;
}

}  // namespace

void Exchange::block(Party& party, std::unique_lock<std::mutex>& lock) {
  if (!break_deadlock(party)) {
    release(party);
    throw UserError("a step waits for the end of another, which in turn waits for its rows");
  }
  party.wake.wait(lock, [&] { return !party.is_blocked() || stopped_; });
  release(party);
  throw_if_stopped();
}

void Exchange::put(Pipe& pipe, Batch batch) {
  std::unique_lock lock(mutex_);
  throw_if_stopped();
  Party& writer = *pipe.writer;
  while (pipe.queued_rows >= pipe_rows_ && !pipe.abandoned && !writer.may_spill) {
    writer.awaits_room = &pipe;
    block(writer, lock);
  }
  const bool spills = std::exchange(writer.may_spill, false);
  const std::size_t rows = batch.rows;
  if (pipe.abandoned) return;
  if (spills) {
    lock.unlock();
    const SpillFile::Extent extent = pipe.spill.append(pack(batch).bytes);
    lock.lock();
    pipe.queue.emplace_back(Pipe::Spilled{extent, rows});
  } else {
    pipe.queue.emplace_back(std::move(batch));
  }
  pipe.queued_rows += rows;
  release_reader(pipe);
}

std::optional<Exchange::Delivery> Exchange::take(std::span<Pipe* const> pipes) {
  std::unique_lock lock(mutex_);
  throw_if_stopped();
  while (all_empty_and_some_open(pipes)) {
    pipes.front()->reader->awaits_rows = pipes;
    block(*pipes.front()->reader, lock);
  }
  Pipe* const next = next_to_read(pipes);
  if (next == nullptr) return std::nullopt;

  Pipe& pipe = *next;
  auto item = std::move(pipe.queue.front());
  pipe.queue.pop_front();
  pipe.queued_rows -= std::visit([](const auto& taken) { return taken.rows; }, item);
  if (pipe.queued_rows < pipe_rows_) release_writer(pipe);
  lock.unlock();

  if (auto* batch = std::get_if<Batch>(&item)) return Delivery{std::move(*batch), &pipe};
  return Delivery{unpack(*pipe.layout, pipe.spill.take(std::get<Pipe::Spilled>(item).extent)), &pipe};
}

std::optional<Batch> Exchange::peek(std::span<Pipe* const> pipes) {
  const std::lock_guard lock(mutex_);
  for (const Pipe* pipe : pipes) {
    if (const Batch* batch = pipe->queue.empty() ? nullptr : std::get_if<Batch>(&pipe->queue.front())) return *batch;
  }
  return std::nullopt;
}

bool Exchange::is_dry(std::span<Pipe* const> pipes) {
  const std::lock_guard lock(mutex_);
  return all_empty_and_some_open(pipes);
}

void Exchange::wait_for(Party& party, Party& other) {
  std::unique_lock lock(mutex_);
  throw_if_stopped();
  if (other.has_left) return;
  party.awaits_end = &other;
  block(party, lock);
}

void Exchange::leave(Party& party) {
  const std::lock_guard lock(mutex_);
  party.has_left = true;
  for (Party& other : parties_) {
    if (other.awaits_end == &party) release(other);
  }
  for (Pipe& pipe : pipes_) {
    if (pipe.writer == &party) {
      pipe.closed = true;
      release_reader(pipe);
    } else if (pipe.reader == &party) {
      pipe.abandoned = true;
      pipe.queue.clear();
      release_writer(pipe);
    }
  }
}

void Exchange::sleep(Party& party, std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  party.wake.wait_for(lock, std::min<std::chrono::milliseconds>(time, longest_wait),
                      [&] { return stopped_ || sleeps_ended_; });
  throw_if_stopped();
}

void Exchange::stop() {
  stopped_ = true;
  end_sleeps();
}

void Exchange::end_sleeps() {
  const std::lock_guard lock(mutex_);
  sleeps_ended_ = true;
  for (Party& party : parties_) party.wake.notify_one();
}

}  // namespace samovar::engine
