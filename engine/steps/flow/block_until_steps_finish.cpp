#include "engine/runtime/progress.h"
#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

struct Awaited {
  std::string name;
  int copy = 0;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Step"});
    form.integer(copy, {"CopyNr", "Copy"});
  }
};

struct Settings {
  std::vector<Awaited> steps;

  void declare(meta::Form& form) { form.list(steps, {"steps/step", "Steps to wait for", meta::Code{"step_"}}); }
};

class BlockUntilStepsFinish final : public StreamStep {
 public:
  BlockUntilStepsFinish(const Settings& settings, StepContext& context) {
    if (settings.steps.empty()) throw UserError("no step to wait for is given");
    for (const Awaited& step : settings.steps) awaited_.push_back(context.watch(step.name, step.copy));
  }

  void run(Streams& streams) override {
    for (const Watched step : awaited_) streams.wait_for(step);
    while (auto batch = streams.read()) streams.write(std::move(*batch));
  }

 private:
  std::vector<Watched> awaited_;
};

const StepRegistration<BlockUntilStepsFinish, Settings> registration({
    .id = "BlockUntilStepsFinish",
    .label = "Block this step until steps finish",
    .category = "Flow",
    .summary = "Passes rows on only once other steps have finished.",
});

}  // namespace
}  // namespace samovar::engine
