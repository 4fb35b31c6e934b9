#include "engine/runtime/row_queue.h"
#include "engine/runtime/session.h"
#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

/// Kettle's cache size, folder and compression are left out: the session's memory budget decides when to spill.
struct Settings {
  bool passes_all = false;

  void declare(meta::Form& form) {
    form.flag(passes_all, {"pass_all_rows", "Pass on all rows"});
    form.ignored({"directory", "Folder for temporary files"});
    form.ignored({"prefix", "Start of their names"});
    form.ignored({"cache_size", "Rows to keep in memory"});
    form.ignored({"compress", "Compress temporary files"});
  }
};

class BlockingStep final : public StreamStep {
 public:
  BlockingStep(const Settings& settings, StepContext& context)
      : passes_all_(settings.passes_all), waiting_(context.input(), context.session().memory()) {}

  void run(Streams& streams) override {
    Batch last;
    while (const auto batch = streams.read()) {
      if (passes_all_) {
        waiting_.push(*batch);
      } else {
        last = batch->slice(batch->rows - 1, batch->rows);
      }
    }
    while (auto batch = waiting_.pop()) streams.write(std::move(*batch));
    streams.write(std::move(last));
  }

 private:
  bool passes_all_;
  RowQueue waiting_;
};

const StepRegistration<BlockingStep, Settings> registration({
    .id = "BlockingStep",
    .label = "Blocking step",
    .category = "Flow",
    .summary = "Waits until its input has ended, and then passes on the last row or all of them.",
});

}  // namespace
}  // namespace samovar::engine
