#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& /*form*/) {}
};

class Dummy final : public BatchStep {
 public:
  Dummy(const Settings& /*settings*/, StepContext& context) { context.only_passes_rows_on(); }

  void process(const Batch& batch, BatchOutput& output) const override { output.emit(batch); }
};

const StepRegistration<Dummy, Settings> registration({
    .id = "Dummy",
    .label = "Dummy (do nothing)",
    .category = "Flow",
    .summary = "Passes rows on unchanged.",
});

const StepRegistration<Dummy, Settings> mapping_output({
    .id = "MappingOutput",
    .label = "Mapping output specification",
    .category = "Mapping",
    .summary = "Where rows leave a sub-transformation for its caller.",
});

}  // namespace
}  // namespace samovar::engine
