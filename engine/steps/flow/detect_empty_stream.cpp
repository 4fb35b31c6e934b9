#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& /*form*/) {}
};

class DetectEmptyStream final : public StreamStep {
 public:
  DetectEmptyStream(const Settings& /*settings*/, StepContext& context) {
    for (const Field& field : context.input()) nulls_.add(Column::of_nulls(field.type, 1));
  }

  void run(Streams& streams) override {
    bool is_empty = true;
    while (streams.read()) is_empty = false;
    if (is_empty) streams.write(nulls_);
  }

 private:
  Batch nulls_{1};
};

const StepRegistration<DetectEmptyStream, Settings> registration({
    .id = "DetectEmptyStream",
    .label = "Detect empty stream",
    .category = "Flow",
    .summary = "Gives one row of nulls if no row comes, and otherwise nothing.",
});

}  // namespace
}  // namespace samovar::engine
