#include <algorithm>

#include "engine/runtime/hop_rules.h"
#include "engine/steps/joining/sorted_input.h"

namespace samovar::engine {
namespace {

struct Key {
  std::string name;
  bool ascending = false;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Field", meta::Role::field});
    form.flag(ascending, {"ascending", "Ascending"});
  }
};

struct Settings {
  std::vector<Key> keys;

  void declare(meta::Form& form) { form.list(keys, {"fields/field", "Keys", meta::Code{"field_"}}); }
};

class SortedMerge final : public StreamStep {
 public:
  SortedMerge(const Settings& settings, StepContext& context) {
    SortedInput::Side side;
    for (const Key& key : settings.keys) {
      side.keys.push_back(key.name);
      side.descending.push_back(!key.ascending);
      context.output()[context.input().require(key.name)].descending = !key.ascending;
    }
    std::vector<SortedInput::Side> sides;
    for (const StepContext::Source& source : context.sources()) {
      if (const auto difference = layout_difference(context.input(), context.input(source.input), false)) {
        throw UserError("the rows of '{}' cannot be merged with the others: {}", source.step, *difference);
      }
      side.step = source.step;
      for (int copy = 0; copy < source.copies; ++copy) {
        side.input = Input{source.input.hop, copy};
        sides.push_back(side);
      }
    }
    inputs_ = SortedInput::all(sides, context);
  }

  void run(Streams& streams) override {
    // The input with the least key is at the back. As in Kettle, of equals it is the one that was read last.
    std::vector<SortedInput*> queue;
    const auto enqueue = [&](SortedInput& input) {
      if (input.is_used_up() && !input.refill(streams)) return;
      queue.insert(std::ranges::upper_bound(queue, input.key(), std::greater(), &SortedInput::key), &input);
    };
    for (SortedInput& input : inputs_) enqueue(input);
    while (!queue.empty()) {
      SortedInput& least = *queue.back();
      queue.pop_back();
      streams.row().copy(least.batch(), least.row());
      streams.end_row();
      least.pass();
      enqueue(least);
    }
  }

 private:
  std::vector<SortedInput> inputs_;
};

const StepRegistration<SortedMerge, Settings> registration({
    .id = "SortedMerge",
    .label = "Sorted merge",
    .category = "Joins",
    .summary = "Merges sorted inputs, or the copies of a sort, into one sorted stream.",
});

}  // namespace
}  // namespace samovar::engine
