#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string count;
  bool count_from_field = false;
  std::string count_field;
  bool adds_flag = false;
  std::string flag_field;
  bool adds_number = false;
  std::string number_field;

  void declare(meta::Form& form) {
    form.text(count, {"nrclones", "Number of copies"});
    form.flag(count_from_field, {"nrcloneinfield", "Take that number from a field"});
    form.text(count_field, {"nrclonefield", "Field with the number", meta::Role::field});
    form.flag(adds_flag, {"addcloneflag", "Flag the copies"});
    form.text(flag_field, {"cloneflagfield", "Field for the flag", meta::Role::new_field});
    form.flag(adds_number, {"addclonenum", "Number the copies; the original is 0"});
    form.text(number_field, {"clonenumfield", "Field for the number", meta::Role::new_field});
  }
};

/// A stream step, since one row may become more than a batch.
class CloneRow final : public StreamStep {
 public:
  CloneRow(const Settings& settings, StepContext& context) : settings_(settings), batch_rows_(context.batch_rows()) {
    const ValueOptions& options = context.value_options();
    if (settings.count_from_field) {
      count_column_ = context.input().require(settings.count_field);
      to_count_ = converter_to(Type::integer, context.input()[count_column_], options);
    } else {
      count_ = whole_number_or(0, settings.count, context);
    }
    if (settings.adds_flag) context.output().add({context.expand(settings.flag_field), Type::boolean});
    if (settings.adds_number)
      context.output().add(options.new_field(context.expand(settings.number_field), Type::integer));
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      const ColumnPtr counts = to_count_ ? (*to_count_)(batch->columns[count_column_]) : nullptr;
      for (std::uint32_t row = 0; row < batch->rows; ++row) {
        if (counts && counts->is_null(row)) {
          streams.reject(*batch, {row, settings_.count_field, "the number of copies is null"});
          continue;
        }
        const std::int64_t count = counts ? counts->values<std::int64_t>()[row] : count_;
        for (std::int64_t number = 0; number == 0 || number <= count; ++number) {
          rows_.push_back(row);
          numbers_.push(number);
          if (rows_.size() == batch_rows_) write(*batch, streams);
        }
      }
      write(*batch, streams);
    }
  }

 private:
  void write(const Batch& batch, Streams& streams) {
    Batch copies = batch.take(std::exchange(rows_, {}));
    Column numbers = std::exchange(numbers_, Column(Type::integer));
    if (settings_.adds_flag) {
      Column flags(Type::boolean);
      for (const std::int64_t number : numbers.values<std::int64_t>())
        flags.push(static_cast<std::uint8_t>(number > 0));
      copies.add(std::move(flags));
    }
    if (settings_.adds_number) copies.add(std::move(numbers));
    streams.write(std::move(copies));
  }

  const Settings& settings_;
  std::size_t batch_rows_;
  std::int64_t count_ = 0;
  std::size_t count_column_ = 0;
  std::optional<Converter> to_count_;
  Selection rows_;
  Column numbers_{Type::integer};
};

const StepRegistration<CloneRow, Settings> registration({
    .id = "CloneRow",
    .label = "Clone row",
    .category = "Utility",
    .summary = "Follows each row with so many copies of it.",
});

}  // namespace
}  // namespace samovar::engine
