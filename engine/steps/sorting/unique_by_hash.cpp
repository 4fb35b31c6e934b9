#include "engine/runtime/row_queue.h"
#include "engine/runtime/sorter.h"
#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/value/key_index.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::vector<ListedField> keys;
  bool rejects_repeats = false;
  std::string error_description;

  void declare(meta::Form& form) {
    form.list(keys, {"fields/field", "Fields to compare; with none, all", meta::Code{"field_"}});
    form.flag(rejects_repeats, {"reject_duplicate_row", "Send repeats down the error hop"});
    form.text(error_description, {"error_description", "Error description"});
    form.ignored({"store_values", "Compare values, not only hashes"});
  }
};

/// Finds the first row of each key on disk, by sorting the rows' positions by key and then the survivors by position.
class FirstPositions {
 public:
  explicit FirstPositions(StepContext& context) : context_(context) { by_key_.emplace(context.session(), true); }

  void add(const Column& keys, Column positions) { by_key_->add(keys, {keys.size(), {share(std::move(positions))}}); }

  /// After the last `add`.
  void seal() {
    const KeyEncoder encode = keys_of({0}, layout_, {});
    while (const auto positions = next_of(*by_key_)) by_position_.add(encode(*positions), *positions);
    by_key_.reset();
    firsts_ = next_of(by_position_);
  }

  /// Must be asked of every position, in ascending order.
  bool has(std::int64_t position) {
    if (!firsts_ || (*firsts_)[0].values<std::int64_t>()[row_] != position) return false;
    if (++row_ == firsts_->rows) {
      firsts_ = next_of(by_position_);
      row_ = 0;
    }
    return true;
  }

 private:
  std::optional<Batch> next_of(Sorter& sorter) const {
    auto packed = sorter.next(context_.batch_rows());
    return packed ? std::optional(unpack(layout_, std::move(*packed))) : std::nullopt;
  }

  StepContext& context_;
  Layout layout_{std::vector<Field>{{.type = Type::integer}}};
  std::optional<Sorter> by_key_;
  Sorter by_position_{context_.session(), false};
  std::optional<Batch> firsts_;
  std::size_t row_ = 0;
};

/// Rows pass at once while their keys fit the memory budget. The rest wait on disk until the input ends.
class UniqueByHash final : public StreamStep {
 public:
  UniqueByHash(const Settings& settings, StepContext& context) : context_(context), keys_(context.value_options()) {
    for (const std::size_t column : columns_or_all(settings.keys, context.input())) {
      keys_.add(column, {.type = context.input()[column].type});
    }
    if (!settings.rejects_repeats || !context.has_error_hop()) return;
    std::string names;
    for (const ListedField& key : settings.keys) names += (names.empty() ? "" : ",") + key.name;
    repeat_error_ = {0, names, context.expand(settings.error_description), "UNRH001"};
  }

  void run(Streams& streams) override {
    KeyIndex seen;
    MemoryBudget::Share memory(context_.session().memory());
    // The table doubles as it grows, so the next doubling has to fit too.
    while (memory.resize(2 * seen.bytes())) {
      const auto batch = streams.read();
      if (!batch) return;
      std::size_t known = seen.size();
      const Selection numbers = seen.add(keys_(*batch));
      pass(*batch, streams, [&](std::size_t row) {
        const bool is_new = numbers[row] == known;
        if (is_new) ++known;
        return is_new;
      });
    }

    RowQueue waiting(context_.input(), context_.session().memory());
    FirstPositions firsts(context_);
    for (std::int64_t position = 0; const auto batch = streams.read();) {
      const Column keys = keys_(*batch);
      const Selection numbers = seen.find(keys);
      Selection unseen;
      Column positions(Type::integer);
      for (std::uint32_t row = 0; row < batch->rows; ++row, ++position) {
        if (numbers[row] != no_row) continue;
        unseen.push_back(row);
        positions.push(position);
      }
      firsts.add(keys.take(unseen), std::move(positions));
      waiting.push(*batch);
    }
    seen = {};
    memory.resize(0);
    firsts.seal();
    for (std::int64_t position = 0; const auto batch = waiting.pop();) {
      pass(*batch, streams, [&](std::size_t /*row*/) { return firsts.has(position++); });
    }
  }

 private:
  template <typename IsFirst>
  void pass(const Batch& batch, Streams& streams, IsFirst is_first) {
    Selection rows;
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (is_first(row)) {
        rows.push_back(row);
      } else if (repeat_error_) {
        repeat_error_->row = row;
        streams.reject(batch, *repeat_error_);
      }
    }
    streams.write(rows.size() == batch.rows ? batch : batch.take(rows));
  }

  StepContext& context_;
  KeyEncoder keys_;
  std::optional<RowError> repeat_error_;
};

const StepRegistration<UniqueByHash, Settings> registration({
    .id = "UniqueRowsByHashSet",
    .label = "Unique rows (HashSet)",
    .category = "Transform",
    .summary = "Keeps the first row of each key, in whatever order the rows come. Keys are compared exactly.",
});

}  // namespace
}  // namespace samovar::engine
