#include "engine/runtime/step.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Settings {
  bool counts_rows = false;
  std::string count_field;

  void declare(meta::Form& form) {
    form.flag(counts_rows, {"outputRowcount", "Add the number of rows that came"});
    form.text(count_field, {"rowcountField", "Field for that number", meta::Role::new_field});
  }
};

int precision_of(const Field& field) {
  if (field.type == Type::integer || field.type == Type::binary) return 0;
  return field.type == Type::string || field.type == Type::boolean ? -1 : field.precision;
}

class StepMetastructure final : public StreamStep {
 public:
  StepMetastructure(const Settings& settings, StepContext& context)
      : counts_rows_(settings.counts_rows), input_(context.input()) {
    if (context.has_input()) origin_ = context.sources().front().step;
    const auto integer = [&](const std::string& name) {
      return context.value_options().new_field(name, Type::integer);
    };
    context.output() = Layout({integer("Position"),
                               {"Fieldname", Type::string},
                               {"Comments", Type::string},
                               {"Type", Type::string},
                               integer("Length"),
                               integer("Precision"),
                               {"Origin", Type::string}});
    if (counts_rows_) context.output().add(integer(settings.count_field));
  }

  void run(Streams& streams) override {
    std::int64_t count = 0;
    while (const auto batch = streams.read()) count += static_cast<std::int64_t>(batch->rows);
    if (count == 0) return;
    std::int64_t position = 0;
    for (const Field& field : input_) {
      BatchBuilder& row = streams.row();
      row[0].push(++position);
      push_text(field.name, row[1]);
      row[2].push_null();
      push_text(name_of(field.type), row[3]);
      row[4].push<std::int64_t>(field.length);
      row[5].push<std::int64_t>(precision_of(field));
      push_text(origin_, row[6]);
      if (counts_rows_) row[7].push(count);
      streams.end_row();
    }
  }

 private:
  bool counts_rows_;
  const Layout& input_;
  std::string origin_;  ///< The step before: fields do not carry the name of the one that made them.
};

const StepRegistration<StepMetastructure, Settings> registration({
    .id = "StepMetastructure",
    .label = "Metadata structure of stream",
    .category = "Utility",
    .summary = "Gives a row for each field of its input, with its position, name, type, length and precision, if any "
               "row came.",
});

}  // namespace
}  // namespace samovar::engine
