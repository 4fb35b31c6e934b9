#include <algorithm>

#include "engine/runtime/step.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string ranges;
  std::string number_field;

  void declare(meta::Form& form) {
    form.text(ranges, {"linesrange", "Numbers and ranges, such as 1,5..10"});
    form.text(number_field, {"linenumfield", "Field for the row's number", meta::Role::new_field});
  }
};

struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

Range range_of(std::string_view text) {
  const std::size_t dots = text.find("..");
  const auto first = meta::parse_integer<std::int64_t>(meta::trimmed(text.substr(0, dots)));
  const auto last =
      dots == std::string_view::npos ? first : meta::parse_integer<std::int64_t>(meta::trimmed(text.substr(dots + 2)));
  if (!first || !last || *last < *first)
    throw UserError("'{}' is neither a row's number nor a range such as 5..10", text);
  return {*first, *last};
}

class SampleRows final : public StreamStep {
 public:
  SampleRows(const Settings& settings, StepContext& context) {
    const std::string ranges = context.expand(settings.ranges);
    for (const std::string_view text : meta::split(ranges, ',')) {
      if (!meta::trimmed(text).empty()) ranges_.push_back(range_of(text));
    }
    std::ranges::sort(ranges_, std::greater(), &Range::first);
    const std::string name = context.expand(settings.number_field);
    adds_number_ = !name.empty();
    if (adds_number_) context.output().add(context.value_options().new_field(name, Type::integer, 10, 0));
  }

  void run(Streams& streams) override {
    std::int64_t number = 0;
    while (!ranges_.empty()) {
      const auto batch = streams.read();
      if (!batch) return;
      Selection rows;
      Column numbers(Type::integer);
      for (std::uint32_t row = 0; row < batch->rows && !ranges_.empty(); ++row) {
        ++number;
        if (number >= ranges_.back().first && number <= ranges_.back().last) {
          rows.push_back(row);
          numbers.push(number);
        }
        while (!ranges_.empty() && ranges_.back().last <= number) ranges_.pop_back();
      }
      Batch sample = batch->take(rows);
      if (adds_number_) sample.add(std::move(numbers));
      streams.write(std::move(sample));
    }
  }

 private:
  std::vector<Range> ranges_;  ///< The next is at the back.
  bool adds_number_ = false;
};

const StepRegistration<SampleRows, Settings> registration({
    .id = "SampleRows",
    .label = "Sample rows",
    .category = "Statistics",
    .summary = "Passes on the rows with the listed numbers, counting from 1.",
});

}  // namespace
}  // namespace samovar::engine
