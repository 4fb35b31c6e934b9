#include <algorithm>

#include "engine/steps/field_list.h"
#include "engine/steps/joining/sorted_input.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  bool is_outer = false;
  int input_count = 0;
  const meta::Element* step = nullptr;
  std::vector<BareField> keys;

  void declare(meta::Form& form) {
    form.choice(is_outer, {"join_type", "Kind of join"}, {{"INNER", false}, {"FULL OUTER", true}});
    form.integer(input_count, {"number_input", "Number of inputs"});
    form.tree(step, {"", "The step of each input, as step0, step1 and so on", meta::Code{"step"}});
    form.list(keys, {"keys/key", "For each input, its keys with commas between them", meta::Code{"keys"}});
  }

  /// As in Kettle, a step whose hop is disabled is left out.
  std::vector<SortedInput::Side> sides(StepContext& context) const {
    if (std::cmp_less(keys.size(), input_count))
      throw UserError("{} inputs have keys, and there are {}", keys.size(), input_count);
    const std::vector<StepContext::Source> sources = context.sources();
    std::vector<SortedInput::Side> found;
    for (int index = 0; index < input_count; ++index) {
      const std::string name(step->text_at(fmt::format("step{}", index)));
      const auto is_named = [&](const StepContext::Source& source) {
        return meta::name_key(source.step) == meta::name_key(name);
      };
      if (std::ranges::none_of(sources, is_named)) continue;
      found.push_back({name});
      for (const std::string_view key : meta::split(keys[index].name, ','))
        found.back().keys.emplace_back(meta::trimmed(key));
    }
    if (found.size() != sources.size()) throw UserError("a hop comes from a step that is not among the inputs");
    return found;
  }
};

class MultiwayMergeJoin final : public StreamStep {
 public:
  MultiwayMergeJoin(const Settings& settings, StepContext& context)
      : inputs_(SortedInput::all(settings.sides(context), context)),
        is_outer_(settings.is_outer),
        batch_rows_(context.batch_rows()),
        lengths_(inputs_.size()),
        rows_(inputs_.size()) {
    context.output() = {};
    for (const SortedInput& input : inputs_) {
      for (const Field& field : input.layout()) context.output().add(field);
    }
  }

  void run(Streams& streams) override {
    while (const auto key = least_key(streams)) {
      for (std::size_t index = 0; index < inputs_.size(); ++index)
        lengths_[index] = run_length(inputs_[index], *key, streams);
      const bool is_in_all = std::ranges::count(lengths_, 0U) == 0;
      missed_a_row_ = missed_a_row_ || !is_in_all;
      if (is_in_all || is_outer_) add_combinations(streams);
      for (std::size_t index = 0; index < inputs_.size(); ++index) inputs_[index].pass(lengths_[index]);
    }
    write(streams);
  }

 private:
  bool refill(SortedInput& input, Streams& streams) {
    if (input.has_ended()) return false;
    write(streams);
    return input.refill(streams);
  }

  std::optional<std::string> least_key(Streams& streams) {
    std::optional<std::string> least;
    for (SortedInput& input : inputs_) {
      if ((!input.is_used_up() || refill(input, streams)) && (!least || input.key() < *least)) least = input.key();
    }
    return least;
  }

  /// Brings all the rows with the key to hand.
  std::uint32_t run_length(SortedInput& input, std::string_view key, Streams& streams) {
    if (input.is_used_up() || input.key() != key) return 0;
    std::uint32_t length = input.run_length();
    while (input.row() + length == input.batch().rows && refill(input, streams)) length = input.run_length();
    return length;
  }

  /// As in Kettle, the first input's rows change fastest.
  void add_combinations(Streams& streams) {
    Selection offsets(inputs_.size());
    for (std::size_t carry = 0; carry < inputs_.size();) {
      for (std::size_t index = 0; index < inputs_.size(); ++index) {
        rows_[index].push_back(lengths_[index] == 0 ? no_row : inputs_[index].row() + offsets[index]);
      }
      if (rows_.front().size() >= batch_rows_) write(streams);
      for (carry = 0; carry < inputs_.size() && ++offsets[carry] >= lengths_[carry]; ++carry) offsets[carry] = 0;
    }
  }

  void write(Streams& streams) {
    Batch joined;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (const auto& disorder = inputs_[index].disorder(); disorder && missed_a_row_) {
        throw UserError("{}, so matches would be lost; sort all inputs by their keys with Sort rows", *disorder);
      }
      joined.rows = rows_[index].size();
      joined.add(inputs_[index].batch().take(std::exchange(rows_[index], {})));
    }
    streams.write(std::move(joined));
  }

  std::vector<SortedInput> inputs_;
  bool is_outer_;
  std::size_t batch_rows_;
  Selection lengths_;            ///< Of each input's run of the present key.
  std::vector<Selection> rows_;  ///< Of each input, to be written.
  bool missed_a_row_ = false;
};

const StepRegistration<MultiwayMergeJoin, Settings> registration({
    .id = "MultiwayMergeJoin",
    .label = "Multiway merge join",
    .category = "Joins",
    .summary = "Joins any number of inputs that are sorted by their keys.",
});

}  // namespace
}  // namespace samovar::engine
