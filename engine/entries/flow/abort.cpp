#include "engine/jobs/entry.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& form) { form.text(message, {"message", "Message"}); }

  std::string message = "Aborting job.";
};

bool run(const Settings& settings, EntryContext& context) {
  context.stop.request_stop();
  context.result.errors = 1;
  context.log.error("{}", context.expand(settings.message));
  return false;
}

const EntryRegistration<Settings, run> registration({
    .id = "ABORT",
    .label = "Abort job",
    .category = "Flow",
    .summary = "Stops every branch of its job, and fails it. A job that called it goes on.",
});

}  // namespace
}  // namespace samovar::engine
