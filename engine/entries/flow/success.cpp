#include "engine/jobs/entry.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& /*form*/) {}
};

bool run(const Settings& /*settings*/, EntryContext& /*context*/) { return true; }

const EntryRegistration<Settings, run> registration({
    .id = "SUCCESS",
    .label = "Success",
    .category = "Flow",
    .summary = "Ends its branch as a success, whatever failed before it.",
});

}  // namespace
}  // namespace samovar::engine
