#include "engine/runtime/step.h"
#include "engine/value/packed_rows.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string size = "100";
  std::string seed = "1";

  void declare(meta::Form& form) {
    form.text(size, {"reservoir_sampling/sample_size", "Number of rows; 0 passes all, and less passes none"});
    form.text(seed, {"reservoir_sampling/seed", "Seed"});
  }
};

/// The generator that the specification of java.util.Random lays down.
class JavaRandom {
 public:
  explicit JavaRandom(std::int64_t seed) : state_(static_cast<std::uint64_t>(seed) ^ multiplier) {}

  double fraction() {
    const std::uint64_t high = bits(26);
    return static_cast<double>(high << 27 | bits(27)) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t multiplier = 0x5deece66d;

  std::uint64_t bits(int count) {
    state_ = (state_ * multiplier + 11) & 0xffff'ffff'ffff;
    return state_ >> (48 - count);
  }

  std::uint64_t state_;
};

std::int64_t whole_number(std::string_view what, const std::string& text) {
  const auto number = meta::parse_integer<std::int64_t>(meta::trimmed(text));
  if (!number) throw UserError("the {} '{}' is not a whole number", what, text);
  return *number;
}

class ReservoirSampling final : public StreamStep {
 public:
  ReservoirSampling(const Settings& settings, StepContext& context)
      : context_(context),
        size_(whole_number("sample size", context.expand(settings.size))),
        random_(whole_number("seed", context.expand(settings.seed))) {
    constexpr int passed_over_by_kettle = 100;
    for (int count = 0; count < passed_over_by_kettle; ++count) random_.fraction();
  }

  void run(Streams& streams) override {
    if (size_ < 0) return;
    while (auto batch = streams.read()) size_ == 0 ? streams.write(std::move(*batch)) : draw_from(*batch);
    std::string packed;
    for (std::size_t row = 1; row <= sample_.size(); ++row) {
      packed += sample_[row - 1];
      if (row % context_.batch_rows() == 0 || row == sample_.size()) {
        streams.write(unpack(context_.input(), std::exchange(packed, {})));
      }
    }
  }

 private:
  void draw_from(const Batch& batch) {
    const auto size = static_cast<double>(size_);
    Selection rows;
    std::vector<std::size_t> places;
    for (std::uint32_t row = 0; row < batch.rows; ++row, ++seen_) {
      if (seen_ >= size_ && random_.fraction() >= size / static_cast<double>(seen_)) continue;
      rows.push_back(row);
      places.push_back(seen_ < size_ ? static_cast<std::size_t>(seen_)
                                     : static_cast<std::size_t>(size * random_.fraction()));
    }
    sample_.resize(std::min(seen_, size_));
    const PackedRows packed = pack(batch.take(rows));
    for (std::size_t index = 0; index < places.size(); ++index) sample_[places[index]] = packed[index];
  }

  StepContext& context_;
  std::int64_t size_;
  JavaRandom random_;
  std::int64_t seen_ = 0;
  std::vector<std::string> sample_;
};

const StepRegistration<ReservoirSampling, Settings> registration({
    .id = "ReservoirSampling",
    .label = "Reservoir sampling",
    .category = "Statistics",
    .summary = "Passes on a random sample of a fixed size. A seed gives the same rows as in Kettle.",
});

}  // namespace
}  // namespace samovar::engine
