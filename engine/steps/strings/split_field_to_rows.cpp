#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/value/regex.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string field;
  std::string delimiter;
  bool is_regex = false;
  std::string part_field;
  bool numbers_rows = false;
  std::string number_field;
  bool restarts_numbers = false;

  void declare(meta::Form& form) {
    form.text(field, {"splitfield", "Field to split", meta::Role::field});
    form.text(delimiter, {"delimiter", "Delimiter"});
    form.flag(is_regex, {"delimiter_is_regex", "That is a regular expression"});
    form.text(part_field, {"newfield", "Field for the part", meta::Role::new_field});
    form.flag(numbers_rows, {"rownum", "Number the parts"});
    form.text(number_field, {"rownum_field", "Field for the number", meta::Role::new_field});
    form.flag(restarts_numbers, {"resetrownumber", "Start from 1 for each row", meta::Code{"reset_rownumber"}});
  }
};

/// A stream step, since one row may become more than a batch.
class SplitFieldToRows final : public StreamStep {
 public:
  SplitFieldToRows(const Settings& settings, StepContext& context)
      : settings_(settings),
        column_(require_string(context.input(), context.expand(settings.field))),
        trim_(Converter::to_text(context.input()[column_], context.value_options())),
        delimiter_(
            settings.is_regex ? context.expand(settings.delimiter) : Regex::quoted(context.expand(settings.delimiter)),
            Regex::Extent::any_part),
        batch_rows_(context.batch_rows()) {
    if (settings.part_field.empty()) throw UserError("the field for the part has no name");
    context.output().add({settings.part_field, Type::string});
    if (!settings.numbers_rows) return;
    context.output().add(
        context.value_options().new_field(context.expand(settings.number_field), Type::integer, 10, 0));
  }

  void run(Streams& streams) override {
    Regex::Groups match;
    while (const auto batch = streams.read()) {
      const ColumnPtr source = trim_(batch->columns[column_]);
      for (std::uint32_t row = 0; row < batch->rows; ++row) {
        const auto add = [&](std::string_view part) {
          rows_.push_back(row);
          parts_.push(parts_.keep(part));
          numbers_.push(++last_number_);
          if (rows_.size() == batch_rows_) write(*batch, streams);
        };
        if (settings_.restarts_numbers) last_number_ = 0;
        const std::string_view text = source->values<std::string_view>()[row];
        std::size_t done = 0;
        for (bool more = !text.empty() && delimiter_.find(text, match); more;
             more = delimiter_.find_next(text, match)) {
          const std::size_t start = match.front().data() - text.data();
          if (start + match.front().size() > 0) add(text.substr(done, start - done));
          done = start + match.front().size();
        }
        add(text.substr(done));
      }
      write(*batch, streams);
    }
  }

 private:
  void write(const Batch& batch, Streams& streams) {
    Batch result = batch.take(std::exchange(rows_, {}));
    result.add(std::exchange(parts_, Column(Type::string)));
    Column numbers = std::exchange(numbers_, Column(Type::integer));
    if (settings_.numbers_rows) result.add(std::move(numbers));
    streams.write(std::move(result));
  }

  const Settings& settings_;
  std::size_t column_;
  Converter trim_;
  Regex delimiter_;
  std::size_t batch_rows_;
  Selection rows_;
  Column parts_{Type::string};
  Column numbers_{Type::integer};
  std::int64_t last_number_ = 0;
};

const StepRegistration<SplitFieldToRows, Settings> registration({
    .id = "SplitFieldToRows3",
    .label = "Split field to rows",
    .category = "Transform",
    .summary = "Repeats a row for each part of a String, empty parts included.",
});

}  // namespace
}  // namespace samovar::engine
