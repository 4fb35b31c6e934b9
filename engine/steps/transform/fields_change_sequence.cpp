#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/setting_values.h"
#include "engine/value/key_index.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string new_field;
  std::string start;
  std::string increment;
  std::vector<ListedField> fields;

  void declare(meta::Form& form) {
    form.text(new_field, {"resultfieldName", "New field", meta::Role::new_field});
    form.text(start, {"start", "Start at; with none, 1"});
    form.text(increment, {"increment", "Increment by; with none, 1"});
    form.list(fields, {"fields/field", "Fields to watch; with none, all", meta::Code{"field_"}});
  }
};

class FieldsChangeSequence final : public StreamStep {
 public:
  FieldsChangeSequence(const Settings& settings, StepContext& context)
      : name_(settings.new_field),
        keys_(keys_of(columns_or_all(settings.fields, context.input()), context.input(), context.value_options())),
        start_(whole_number_or(1, settings.start, context)),
        increment_(whole_number_or(1, settings.increment, context)) {
    if (!name_.empty()) context.output().add(context.value_options().new_field(name_, Type::integer, 10, 0));
  }

  void run(Streams& streams) override {
    KeyRuns key_runs;
    std::int64_t number = 0;
    bool is_first = true;
    while (auto batch = streams.read()) {
      Column numbers(Type::integer);
      std::uint32_t last_run = 0;
      for (const std::uint32_t run : key_runs.next(keys_(*batch))) {
        if (is_first || run != last_run) {
          number = start_;
        } else if (__builtin_add_overflow(number, increment_, &number)) {
          throw UserError("field '{}': the sequence has left the range of an Integer", name_);
        }
        numbers.push(number);
        last_run = run;
        is_first = false;
      }
      if (!name_.empty()) batch->add(std::move(numbers));
      streams.write(std::move(*batch));
    }
  }

 private:
  std::string name_;
  KeyEncoder keys_;
  std::int64_t start_;
  std::int64_t increment_;
};

const StepRegistration<FieldsChangeSequence, Settings> registration({
    .id = "FieldsChangeSequence",
    .label = "Add value fields changing sequence",
    .category = "Transform",
    .summary = "Numbers the rows, and starts again whenever one of some fields changes.",
});

}  // namespace
}  // namespace samovar::engine
