#include <unordered_map>

#include "engine/steps/field_list.h"
#include "engine/steps/joining/sorted_input.h"

namespace samovar::engine {
namespace {

enum class Kind { inner, left_outer, right_outer, full_outer };

struct Settings {
  Kind kind = Kind::inner;
  std::string left_step;
  std::string right_step;
  std::vector<BareField> left_keys;
  std::vector<BareField> right_keys;

  void declare(meta::Form& form) {
    form.choice(kind, {"join_type", "Kind of join"},
                {{"INNER", Kind::inner},
                 {"LEFT OUTER", Kind::left_outer},
                 {"RIGHT OUTER", Kind::right_outer},
                 {"FULL OUTER", Kind::full_outer}});
    form.text(left_step, {"step1", "First step", meta::Role::info_step});
    form.text(right_step, {"step2", "Second step", meta::Role::info_step});
    form.list(left_keys, {"keys_1/key", "Keys of the first step", meta::Code{"keys_1"}});
    form.list(right_keys, {"keys_2/key", "Keys of the second step", meta::Code{"keys_2"}});
  }
};

SortedInput::Side side(const std::string& step, const std::vector<BareField>& keys) {
  SortedInput::Side result{step};
  for (const BareField& key : keys) result.keys.push_back(key.name);
  return result;
}

/// The first keys that a join has passed, by which it can tell whether rows out of order have cost it a match.
class PassedKeys {
 public:
  enum Sides : std::uint8_t { left = 1, right = 2, both = 3 };

  void add(std::string_view key, Sides sides) {
    if (++count_ <= most) unchecked_.emplace_back(std::hash<std::string_view>()(key), sides);
  }

  /// True if a key was passed on both sides without all its rows meeting, or if there were too many to tell.
  bool may_have_lost_a_match() {
    for (const auto& [key, sides] : std::exchange(unchecked_, {})) {
      const auto [known, is_new] = checked_.try_emplace(key, sides);
      if (!is_new && (known->second | sides) == both) return true;
    }
    return count_ > most;
  }

 private:
  static constexpr std::size_t most = 100'000;

  std::size_t count_ = 0;
  std::vector<std::pair<std::size_t, Sides>> unchecked_;
  std::unordered_map<std::size_t, Sides> checked_;
};

class MergeJoin final : public StreamStep {
 public:
  MergeJoin(const Settings& settings, StepContext& context)
      : inputs_(SortedInput::pair(side(settings.left_step, settings.left_keys),
                                  side(settings.right_step, settings.right_keys), context)),
        keeps_left_(settings.kind == Kind::left_outer || settings.kind == Kind::full_outer),
        keeps_right_(settings.kind == Kind::right_outer || settings.kind == Kind::full_outer),
        batch_rows_(context.batch_rows()) {
    context.output() = left_.layout();
    for (const Field& field : right_.layout()) context.output().add(field);
  }

  void run(Streams& streams) override {
    while (true) {
      const bool has_left = has_row(left_, streams);
      const bool has_right = has_row(right_, streams);
      if (!has_left && !has_right) break;
      const int order = has_left && has_right ? left_.key().compare(right_.key()) : (has_left ? -1 : 1);
      if (order == 0) {
        join_run(streams);
        continue;
      }
      missed_a_row_ = true;
      passed_.add((order < 0 ? left_ : right_).key(), order < 0 ? PassedKeys::left : PassedKeys::right);
      if (order < 0 && keeps_left_) add(left_.row(), no_row, streams);
      if (order > 0 && keeps_right_) add(no_row, right_.row(), streams);
      (order < 0 ? left_ : right_).pass();
    }
    write(streams);
  }

 private:
  bool has_row(SortedInput& input, Streams& streams) { return !input.is_used_up() || refill(input, streams); }

  bool refill(SortedInput& input, Streams& streams) {
    if (input.has_ended()) return false;
    write(streams);
    return input.refill(streams);
  }

  /// Each left row with the present key meets every right row with it.
  void join_run(Streams& streams) {
    passed_.add(right_.key(), PassedKeys::both);
    std::uint32_t length = right_.run_length();
    while (right_.row() + length == right_.batch().rows && refill(right_, streams)) length = right_.run_length();
    while (has_row(left_, streams) && left_.key() == right_.key()) {
      for (std::uint32_t offset = 0; offset < length; ++offset) add(left_.row(), right_.row() + offset, streams);
      left_.pass();
    }
    right_.pass(length);
  }

  void add(std::uint32_t left_row, std::uint32_t right_row, Streams& streams) {
    left_rows_.push_back(left_row);
    right_rows_.push_back(right_row);
    if (left_rows_.size() >= batch_rows_) write(streams);
  }

  void write(Streams& streams) {
    // Inputs in the same strange order, such as a database's, join well as long as every row finds its partner.
    if (const auto& disorder = left_.disorder() ? left_.disorder() : right_.disorder();
        disorder && missed_a_row_ && passed_.may_have_lost_a_match()) {
      throw UserError("{}, so matches would be lost; sort both inputs by their keys with Sort rows", *disorder);
    }
    if (left_rows_.empty()) return;
    Batch joined = left_.batch().take(std::exchange(left_rows_, {}));
    joined.add(right_.batch().take(std::exchange(right_rows_, {})));
    streams.write(std::move(joined));
  }

  std::pair<SortedInput, SortedInput> inputs_;
  SortedInput& left_ = inputs_.first;
  SortedInput& right_ = inputs_.second;
  bool keeps_left_;
  bool keeps_right_;
  std::size_t batch_rows_;
  bool missed_a_row_ = false;
  PassedKeys passed_;
  Selection left_rows_;
  Selection right_rows_;
};

const StepRegistration<MergeJoin, Settings> registration({
    .id = "MergeJoin",
    .label = "Merge join",
    .category = "Joins",
    .summary = "Joins two inputs that are sorted by their keys.",
});

}  // namespace
}  // namespace samovar::engine
