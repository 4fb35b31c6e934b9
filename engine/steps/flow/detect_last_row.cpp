#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string new_field;

  void declare(meta::Form& form) { form.text(new_field, {"resultfieldname", "New field", meta::Role::new_field}); }
};

class DetectLastRow final : public StreamStep {
 public:
  DetectLastRow(const Settings& settings, StepContext& context) {
    if (settings.new_field.empty()) throw CannotStart("the new field has no name");
    context.output().add({context.expand(settings.new_field), Type::boolean});
  }

  void run(Streams& streams) override {
    std::optional<Batch> batch = streams.read();
    while (batch) {
      std::optional<Batch> next = streams.read();
      Column flags(Type::boolean, batch->rows);
      if (!next) flags.values<std::uint8_t>().back() = 1;
      batch->add(std::move(flags));
      streams.write(std::move(*batch));
      batch = std::move(next);
    }
  }
};

const StepRegistration<DetectLastRow, Settings> registration({
    .id = "DetectLastRow",
    .label = "Identify last row in a stream",
    .category = "Flow",
    .summary = "Adds a Boolean that is true only in the last row.",
});

}  // namespace
}  // namespace samovar::engine
