#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& /*form*/) {}
};

class RowsToResult final : public BatchStep {
 public:
  RowsToResult(const Settings& /*settings*/, StepContext& context) : context_(context) {}

  void process(const Batch& batch, BatchOutput& output) const override {
    output.in_order([this, batch] { context_.add_result_rows(context_.input(), batch); });
    output.emit(batch);
  }

 private:
  StepContext& context_;
};

const StepRegistration<RowsToResult, Settings> registration({
    .id = "RowsToResult",
    .label = "Copy rows to result",
    .category = "Job",
    .summary = "Leaves the rows, in memory, for the next entry of the job.",
});

}  // namespace
}  // namespace samovar::engine
