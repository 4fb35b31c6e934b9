#include "engine/runtime/step.h"
#include "engine/value/key_index.h"
#include "engine/value/ordering.h"

namespace samovar::engine {
namespace {

struct Key {
  std::string name;
  bool ignores_case = true;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Field", meta::Role::field});
    form.flag(ignores_case, {"case_insensitive", "Ignore case", meta::Code{"case_insensitive"}});
  }
};

struct Settings {
  std::vector<Key> keys;
  bool counts = false;
  std::string count_field;
  bool rejects_repeats = false;
  std::string error_description;

  void declare(meta::Form& form) {
    form.list(keys, {"fields/field", "Fields to compare; with none, all", meta::Code{"field_"}});
    form.flag(counts, {"count_rows", "Count the rows of each key"});
    form.text(count_field, {"count_field", "Count field", meta::Role::new_field, meta::Code{"count_fields"}});
    form.flag(rejects_repeats, {"reject_duplicate_row", "Send repeats down the error hop"});
    form.text(error_description, {"error_description", "Error description"});
  }
};

class Unique final : public StreamStep {
 public:
  Unique(const Settings& settings, StepContext& context)
      : keys_(context.value_options()), counts_(settings.counts && !settings.count_field.empty()) {
    Layout& layout = context.output();
    std::string names;
    for (const Key& key : settings.keys) {
      const std::size_t column = layout.require(key.name);
      layout[column].ignores_case = key.ignores_case;
      keys_.add(column, layout[column]);
      names += (names.empty() ? "" : ",") + key.name;
    }
    for (std::size_t column = 0; settings.keys.empty() && column < layout.size(); ++column)
      keys_.add(column, layout[column]);
    if (counts_) layout.add(context.value_options().new_field(settings.count_field, Type::integer, 10, 0));
    if (settings.rejects_repeats && !settings.counts && context.has_error_hop()) {
      repeat_error_ = {0, names, context.expand(settings.error_description), "UNR001"};
    }
  }

  void run(Streams& streams) override {
    KeyRuns key_runs;
    for (bool is_first = true; const auto batch = streams.read(); is_first = false) {
      const Selection runs = key_runs.next(keys_(*batch));
      Selection firsts;
      for (std::uint32_t row = 0; row < batch->rows; ++row) {
        if (row == 0 ? is_first || runs[row] != 0 : runs[row] != runs[row - 1]) {
          firsts.push_back(row);
        } else if (repeat_error_) {
          repeat_error_->row = row;
          streams.reject(*batch, *repeat_error_);
        }
      }
      counts_ ? write_counted(*batch, firsts, streams) : streams.write(batch->take(firsts));
    }
    write_held(streams);
  }

 private:
  /// The last key's row is held until its count is known.
  void write_counted(const Batch& batch, std::span<const std::uint32_t> firsts, Streams& streams) {
    held_count_ += firsts.empty() ? batch.rows : firsts.front();
    if (firsts.empty()) return;
    write_held(streams);
    Batch ended = batch.take(firsts.first(firsts.size() - 1));
    Column counts(Type::integer);
    for (std::size_t run = 0; run < ended.rows; ++run) counts.push<std::int64_t>(firsts[run + 1] - firsts[run]);
    ended.add(std::move(counts));
    streams.write(std::move(ended));
    held_ = batch.take(firsts.last(1));
    held_count_ = batch.rows - firsts.back();
  }

  void write_held(Streams& streams) {
    if (held_.rows == 0) return;
    Column count(Type::integer);
    count.push(static_cast<std::int64_t>(held_count_));
    held_.add(std::move(count));
    streams.write(std::move(held_));
  }

  KeyEncoder keys_;
  bool counts_;
  std::optional<RowError> repeat_error_;
  Batch held_;
  std::size_t held_count_ = 0;
};

const StepRegistration<Unique, Settings> registration({
    .id = "Unique",
    .label = "Unique rows",
    .category = "Transform",
    .summary = "Keeps the first of each run of neighbouring rows with the same key.",
});

}  // namespace
}  // namespace samovar::engine
