#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/runtime/wall_clock.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string time;
  std::chrono::milliseconds unit = std::chrono::seconds(1);

  void declare(meta::Form& form) {
    form.text(time, {"timeout", "Time"});
    form.choice(unit, {"scaletime", "Its unit"},
                {{"milliseconds", std::chrono::milliseconds(1)},
                 {"seconds", std::chrono::seconds(1)},
                 {"minutes", std::chrono::minutes(1)},
                 {"hours", std::chrono::hours(1)}});
  }
};

class Delay final : public StreamStep {
 public:
  Delay(const Settings& settings, StepContext& context) {
    time_ = settings.unit *
            std::clamp<std::int64_t>(whole_number_or(0, settings.time, context), 0, longest_wait / settings.unit);
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      const std::size_t at_once = time_.count() > 0 ? 1 : batch->rows;
      for (std::size_t row = 0; row < batch->rows; row += at_once) {
        if (time_.count() > 0) streams.sleep(time_);
        streams.write(batch->slice(row, row + at_once));
      }
    }
  }

 private:
  std::chrono::milliseconds time_{};
};

const StepRegistration<Delay, Settings> registration({
    .id = "Delay",
    .label = "Delay row",
    .category = "Utility",
    .summary = "Waits before it passes on each row.",
});

}  // namespace
}  // namespace samovar::engine
