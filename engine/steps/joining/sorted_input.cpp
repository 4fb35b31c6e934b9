#include "engine/steps/joining/sorted_input.h"

#include <algorithm>
#include <array>

namespace samovar::engine {

SortedInput::SortedInput(const Side& side, const StepContext& context)
    : step_(side.step),
      input_(side.input ? *side.input : context.info(side.step)),
      layout_(&context.input(input_)),
      encoder_(context.value_options()),
      batch_(BatchBuilder(*layout_).finish()) {
  for (const std::string& key : side.keys) key_columns_.push_back(layout_->require(key));
}

std::vector<SortedInput> SortedInput::all(std::span<const Side> sides, const StepContext& context) {
  std::vector<SortedInput> inputs;
  for (const Side& side : sides) {
    const Side& first = sides.front();
    SortedInput input(side, context);
    if (std::ranges::count(inputs, input.input_, &SortedInput::input_) > 0) {
      throw UserError("two inputs are the step '{}'", side.step);
    }
    if (side.keys.size() != first.keys.size()) {
      throw UserError("'{}' has {} keys and '{}' has {}", first.step, first.keys.size(), side.step, side.keys.size());
    }
    inputs.push_back(std::move(input));
  }
  for (std::size_t key = 0; !sides.empty() && key < sides.front().keys.size(); ++key) {
    const auto field_of = [&](const SortedInput& input) { return input.layout()[input.key_columns_[key]]; };
    Field common = field_of(inputs.front());
    for (const SortedInput& input : inputs) common = comparison_field(common, field_of(input));
    if (!sides.front().descending.empty()) common.descending = sides.front().descending[key];
    for (SortedInput& input : inputs) {
      input.converters_.emplace_back(field_of(input), common, context.value_options());
      input.encoder_.add(key, common, common.descending);
    }
  }
  return inputs;
}

std::pair<SortedInput, SortedInput> SortedInput::pair(const Side& left, const Side& right, const StepContext& context) {
  std::vector<SortedInput> inputs = all(std::array{left, right}, context);
  return {std::move(inputs[0]), std::move(inputs[1])};
}

Column SortedInput::encode(const Batch& batch) const {
  Batch keys{batch.rows};
  for (std::size_t key = 0; key < converters_.size(); ++key)
    keys.columns.push_back(converters_[key](batch.columns[key_columns_[key]]));
  return encoder_(keys);
}

bool SortedInput::refill(Streams& streams) {
  std::optional<Batch> next = ended_ ? std::nullopt : streams.read(input_);
  ended_ = !next;
  if (ended_) return false;

  const std::size_t kept = batch_.rows - row_;
  if (kept > 0) {
    // At least doubling keeps the work linear, however long a run of one key is.
    BatchBuilder joined(*layout_);
    joined.append(batch_, row_, batch_.rows);
    do {
      joined.append(*next, 0, next->rows);
    } while (joined.rows() < 2 * kept && (next = streams.read(input_)));
    next = joined.finish();
  }
  const ColumnPtr column = share(encode(*next));
  const auto keys = column->values<std::string_view>();
  const bool fell_back = kept == 0 && !keys_.empty() && keys.front() < keys_.back();
  if (const auto fall = fell_back ? keys.begin() : std::ranges::is_sorted_until(keys);
      fall != keys.end() && !disorder_) {
    disorder_ = fmt::format("row {} of '{}' is out of order", rows_read_ - kept + (fall - keys.begin()) + 1, step_);
  }
  rows_read_ += static_cast<std::int64_t>(next->rows - kept);
  batch_ = std::move(*next);
  key_column_ = column;
  keys_ = keys;
  row_ = 0;
  return true;
}

std::uint32_t SortedInput::run_length() const {
  const auto rest = keys_.subspan(row_);
  return std::ranges::find_if(rest, [&](std::string_view other) { return other != key(); }) - rest.begin();
}

}  // namespace samovar::engine
