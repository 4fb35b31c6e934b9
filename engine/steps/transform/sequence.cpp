#include <mutex>

#include "engine/runtime/step.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string field;
  bool uses_counter = false;
  std::string counter;
  std::string start;
  std::string increment;
  std::string maximum;

  void declare(meta::Form& form) {
    form.text(field, {"valuename", "Name of value", meta::Role::new_field});
    form.unsupported({"use_database", "Use a database sequence"});
    form.flag(uses_counter, {"use_counter", "Use a counter"});
    form.text(counter, {"counter_name", "Counter name"});
    form.text(start, {"start_at", "Start at"});
    form.text(increment, {"increment_by", "Increment by"});
    form.text(maximum, {"max_value", "Maximum"});
  }
};

struct Range {
  std::int64_t start = 0;
  std::int64_t increment = 0;
  std::int64_t limit = 0;

  friend bool operator==(const Range&, const Range&) = default;

  /// A limit that does not lie ahead of the start is no limit. Nothing if the next value is no Integer.
  std::optional<std::int64_t> after(std::int64_t value) const {
    std::int64_t next = 0;
    const bool overflows = __builtin_add_overflow(value, increment, &next);
    if (increment > 0 && limit > start && (overflows || next > limit)) return start;
    if (increment < 0 && limit < start && (overflows || next < limit)) return start;
    return overflows ? std::nullopt : std::optional(next);
  }
};

/// Shared by all steps and copies that use its name.
struct Counter {
  std::mutex mutex;
  std::optional<Range> range;
  std::optional<std::int64_t> next;
};

class Sequence final : public StreamStep {
 public:
  Sequence(const Settings& settings, StepContext& context) : field_(settings.field) {
    if (!settings.uses_counter) throw CannotStart("neither a counter nor a database sequence is chosen");
    const auto number = [&](std::string_view what, std::string_view setting) {
      const std::string text = context.expand(setting);
      const auto value = meta::parse_integer<std::int64_t>(meta::trimmed(text).substr(text.starts_with('+') ? 1 : 0));
      if (!value) throw CannotStart("the {} '{}' is not a whole number", what, text);
      return *value;
    };
    const Range range{number("start", settings.start), number("increment", settings.increment),
                      number("maximum", settings.maximum)};
    std::string name = context.expand(settings.counter);
    if (name.empty()) name = settings.field;

    counter_ = context.shared<Counter>("sequence " + name);
    const std::scoped_lock lock(counter_->mutex);
    if (!counter_->range) {
      counter_->range = range;
      counter_->next = range.start;
    }
    if (counter_->range != range) {
      throw CannotStart("another step uses the counter '{}' with a different start, increment or maximum", name);
    }
    context.output().add(context.value_options().new_field(settings.field, Type::integer));
  }

  void run(Streams& streams) override {
    while (std::optional<Batch> batch = streams.read()) {
      batch->add(take_numbers(batch->rows));
      streams.write(std::move(*batch));
    }
  }

 private:
  Column take_numbers(std::size_t count) {
    Column numbers(Type::integer, count);
    const std::scoped_lock lock(counter_->mutex);
    for (std::int64_t& number : numbers.values<std::int64_t>()) {
      if (!counter_->next) throw UserError("field '{}': the sequence has left the range of an Integer", field_);
      number = *counter_->next;
      counter_->next = counter_->range->after(number);
    }
    return numbers;
  }

  std::string field_;
  std::shared_ptr<Counter> counter_;
};

const StepRegistration<Sequence, Settings> registration({
    .id = "Sequence",
    .label = "Add sequence",
    .category = "Transform",
    .summary = "Numbers the rows from a counter.",
});

}  // namespace
}  // namespace samovar::engine
