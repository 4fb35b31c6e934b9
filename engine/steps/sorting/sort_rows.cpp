#include <algorithm>
#include <filesystem>

#include "engine/runtime/sorter.h"
#include "engine/runtime/step.h"
#include "engine/value/key_index.h"
#include "engine/value/ordering.h"

namespace samovar::engine {
namespace {

struct Key {
  std::string name;
  bool ascending = false;
  bool case_sensitive = true;
  bool presorted = false;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Field", meta::Role::field});
    form.flag(ascending, {"ascending", "Ascending"});
    form.flag(case_sensitive, {"case_sensitive", "Case sensitive"});
    form.flag(presorted, {"presorted", "Already sorted"});
    form.unsupported({"collator_enabled", "Sort by the rules of the locale"});
    form.ignored({"collator_strength", "Strength of the collator"});
  }
};

/// Kettle's sort size and free memory are left out: the session's memory budget decides when to spill.
struct Settings {
  std::vector<Key> keys;
  bool unique = false;
  std::string folder;

  void declare(meta::Form& form) {
    form.list(keys, {"fields/field", "Keys", meta::Code{"field_"}});
    form.flag(unique, {"unique_rows", "Keep only the first row of each key"});
    form.text(folder, {"directory", "Folder for temporary files"});
    form.ignored({"prefix", "Start of their names"});
    form.ignored({"sort_size", "Rows to keep in memory"});
    form.ignored({"free_memory", "Memory to leave free"});
    form.ignored({"compress", "Compress temporary files"});
    form.ignored({"compress_variable", "Variable that says so"});
  }
};

class SortRows final : public StreamStep {
 public:
  SortRows(const Settings& settings, StepContext& context)
      : settings_(settings), context_(context), keys_(context.value_options()), presorted_(context.value_options()) {
    Layout& layout = context.output();
    const bool has_groups = std::ranges::any_of(settings.keys, &Key::presorted);
    // The key of each row starts with the number of its run of presorted fields, which is an added column.
    if (has_groups) keys_.add(layout.size(), {.type = Type::integer});
    for (const Key& key : settings.keys) {
      const std::size_t column = layout.require(key.name);
      Field& field = layout[column];
      field.ignores_case = !key.case_sensitive;
      field.descending = !key.ascending;
      field.lazy = false;
      (key.presorted ? presorted_ : keys_).add(column, field, field.descending);
    }
    if (has_groups) groups_.emplace();
  }

  void run(Streams& streams) override {
    Sorter sorter(context_.session(), settings_.unique, spill_folder());
    while (const auto batch = streams.read()) sorter.add(keys_(with_group_numbers(*batch)), *batch);
    while (auto rows = sorter.next(context_.batch_rows())) {
      streams.write_split([this, packed = std::move(*rows)](BatchOutput& output) mutable {
        output.emit(unpack(context_.output(), std::move(packed)));
      });
    }
  }

 private:
  /// Most files name a folder of the machine that they were drawn on.
  std::string spill_folder() const {
    const std::string folder = context_.expand(settings_.folder);
    std::error_code missing;
    return std::filesystem::is_directory(folder, missing) ? folder : "";
  }

  Batch with_group_numbers(Batch batch) {
    if (!groups_) return batch;
    Column numbers(Type::integer);
    for (const std::uint32_t run : groups_->next(presorted_(batch))) numbers.push(last_group_ + run);
    last_group_ = numbers.values<std::int64_t>().back();
    batch.add(std::move(numbers));
    return batch;
  }

  const Settings& settings_;
  StepContext& context_;
  KeyEncoder keys_;
  KeyEncoder presorted_;
  std::optional<KeyRuns> groups_;
  std::int64_t last_group_ = 0;
};

const StepRegistration<SortRows, Settings> registration({
    .id = "SortRows",
    .label = "Sort rows",
    .category = "Transform",
    .summary = "Sorts rows by one or more fields, keeping the order of equal ones.",
});

}  // namespace
}  // namespace samovar::engine
