#include <algorithm>

#include "engine/runtime/sorter.h"
#include "engine/steps/grouping/groups.h"

namespace samovar::engine {
namespace {

/// Groups come out in the order of their first rows. Once the memory budget is spent, rows that would open a new group
/// are sorted instead, and their groups follow in the order of their keys.
class MemoryGroupBy final : public StreamStep {
 public:
  MemoryGroupBy(const GroupSettings& settings, StepContext& context)
      : settings_(settings), context_(context), groups_(settings, Groups::Style::hashed_summary, context) {
    context.output() = groups_.layout();
  }

  void run(Streams& streams) override {
    std::optional<Sorter> overflow;
    group_what_fits(streams, overflow);
    const std::size_t count = groups_.size();
    for (std::size_t group = 0; group < count; group += context_.batch_rows()) {
      streams.write(groups_.results(group, std::min(count, group + context_.batch_rows())));
    }
    if (count == 0 && settings_.always_gives_a_row) streams.write(groups_.result_of_nothing());
    if (!overflow) return;

    groups_ = Groups(settings_, Groups::Style::hashed_summary, context_);
    const auto read_sorted = [&]() -> std::optional<Batch> {
      auto packed = overflow->next(context_.batch_rows());
      return packed ? std::optional(unpack(context_.input(), std::move(*packed))) : std::nullopt;
    };
    summarise_runs(groups_, read_sorted, streams);
  }

 private:
  void group_what_fits(Streams& streams, std::optional<Sorter>& overflow) {
    KeyIndex index;
    MemoryBudget::Share memory(context_.session().memory());
    while (const auto batch = streams.read()) {
      const Column keys = groups_.keys()(*batch);
      if (!overflow) {
        groups_.add(*batch, index.add(keys));
        // Tables double as they grow, so the next doubling has to fit too.
        if (!memory.resize(2 * (index.bytes() + groups_.bytes()))) overflow.emplace(context_.session(), false);
        continue;
      }
      Selection groups = index.find(keys);
      Selection known;
      Selection unknown;
      for (std::uint32_t row = 0; row < batch->rows; ++row) (groups[row] == no_row ? unknown : known).push_back(row);
      std::erase(groups, no_row);
      if (!known.empty()) groups_.add(batch->take(known), groups);
      overflow->add(keys.take(unknown), batch->take(unknown));
    }
  }

  const GroupSettings& settings_;
  StepContext& context_;
  Groups groups_;
};

const StepRegistration<MemoryGroupBy, GroupSettings> registration({
    .id = "MemoryGroupBy",
    .label = "Memory group by",
    .category = "Statistics",
    .summary = "Aggregates the rows with the same key, in whatever order they come.",
});

}  // namespace
}  // namespace samovar::engine
