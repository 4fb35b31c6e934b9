#pragma once

#include <optional>
#include <vector>

#include "engine/runtime/stage.h"
#include "engine/runtime/worker_pool.h"

namespace samovar::engine {

/// One thread's part of a run: a first step, and the batch steps fused behind it. Each batch passes through all the
/// batch steps on whichever core is free, and the lane delivers the outcomes in order.
class Lane final : private Streams {
 public:
  Lane(RunState& run, StepCopy& first);

  /// Whether `next`, whose only main input is this lane's last step, can run as part of the lane.
  bool can_fuse(const StepCopy& next) const;
  void fuse(StepCopy& next) { steps_.push_back(&next); }
  Party& party() { return party_; }

  /// To the end of the rows or of the run. Throws nothing.
  void run();

 private:
  std::optional<Batch> read(Input input) override;
  std::optional<Batch> peek() override { return run_.exchange.peek(reader_->pipes({})); }
  void write(Batch batch, Target target) override;
  void write_split(std::function<void(BatchOutput&)> split) override;
  BatchBuilder& row() override { return row_; }
  void end_row() override;
  void reject(const Batch& batch, RowError error) override;
  void flush() override;
  void sleep(std::chrono::milliseconds time) override;
  StepProgress wait_for(Watched step) override;

  /// While it lives, the step that holds the streams is not counted as working.
  class Wait;

  void drive();
  /// Calls the step's own code, with its clock running.
  void work_on(StepCopy& step, const std::function<void()>& code);
  void write_rows();
  void throw_if_stopped() const;
  /// `rows` is about how many the stage has, which tells whether another core is worth waking.
  void submit(std::size_t rows, std::function<Stage()> first);
  std::vector<Stage> pass_through_fused_steps(Stage first) const;

  RunState& run_;
  Party& party_;
  std::vector<StepCopy*> steps_;
  StepCopy* reader_ = nullptr;    ///< The step that holds the streams.
  WorkClock* running_ = nullptr;  ///< Its clock, unless it waits.
  std::int64_t rows_before_last_read_ = 0;
  BatchBuilder row_;
  OrderedWork work_;
};

}  // namespace samovar::engine
