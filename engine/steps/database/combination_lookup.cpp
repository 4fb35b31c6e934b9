#include "engine/steps/database/dimension_writer.h"
#include "engine/steps/database/java_hash.h"
#include "engine/steps/field_list.h"

namespace samovar::engine {
namespace {

struct Settings : DimensionSettings {
  int cache_size = 0;
  bool replaces_fields = false;
  bool preloads = false;
  bool has_hash = false;
  std::string hash_column;
  std::string time_column;

  void declare(meta::Form& form) {
    DimensionSettings::declare(form);
    form.integer(cache_size, {"cache_size", "Most keys to remember; 0 for all, -1 for none"});
    form.flag(replaces_fields, {"replace", "Remove the key fields"});
    form.flag(preloads, {"preloadCache", "Load the keys first"});
    form.flag(has_hash, {"crc", "Use a hash code"});
    form.text(hash_column, {"crcfield", "Column with the hash code"});
    form.text(time_column, {"last_update_field", "Column for the time of the insert"});
  }
};

class CombinationLookup final : public DimensionWriter {
 public:
  CombinationLookup(const Settings& settings, StepContext& step)
      : DimensionWriter(settings, "CBL001", step), settings_(settings), cache_(settings.cache_size) {
    TablePlan::Write write;
    Columns fields;
    for (const auto& [field, column] : settings.keys) {
      fields.push_back(step.input().require(field));
      slots_.push_back(operands.field(field));
      plan.keys.push_back({column, Comparator::equal_or_both_null, slots_.back()});
      write.values.push_back({column, slots_.back()});
    }
    if (settings.has_hash) {
      const bool keeps_empty_text = step.value_options().empty_string_differs_from_null;
      const Slot hash = operands.computed({"", Type::integer, 15, 0}, [=](const Batch& input, auto& /*errors*/) {
        return hash_codes(input, fields, keeps_empty_text);
      });
      plan.keys.insert(plan.keys.begin(), {settings.hash_column, Comparator::equal, hash});
      write.values.push_back({settings.hash_column, hash});
    }
    if (!settings.time_column.empty()) write.values.push_back({settings.time_column, time_now()});
    plan.add(std::move(write));

    kept_ = columns_but(settings.replaces_fields ? fields : Columns(), step.input());
    step.output() = {};
    for (const std::size_t field : kept_) step.output().add(step.input()[field]);
    step.output().add(step.value_options().new_field(settings.technical_key, Type::integer, 10, 0));
  }

 private:
  bool caches() const { return settings_.cache_size >= 0; }

  std::string fingerprint(std::span<const SqlValue> row) const {
    std::string text;
    for (const Slot slot : slots_) append_fingerprint(row[slot].text, text);
    return text;
  }

  void begin(const std::string& table) override {
    if (!settings_.preloads || !caches() || slots_.empty()) return;
    std::vector<std::string> columns(slots_.size());
    std::ranges::transform(settings_.keys, columns.begin(),
                           [&](const auto& key) { return database().sql().name(key.column); });
    // Read and bound again, the values are spelled as a row's are.
    std::vector<Field> fields = database().describe_columns(table, columns);
    fields.push_back({settings_.technical_key, Type::integer});
    const Layout layout(std::move(fields));
    std::vector<std::size_t> keys(slots_.size());
    std::iota(keys.begin(), keys.end(), 0);
    const std::string sql = fmt::format("SELECT {0}, MIN({1}) FROM {2} GROUP BY {0}", comma_list(columns),
                                        database().sql().name(settings_.technical_key), table);
    Query query(database(), plain_statement(sql), {}, settings_.cache_size);
    while (const auto batch = query.next(layout, context().batch_rows())) {
      const BoundRows bound = database().values().bind(*batch, layout, keys);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        std::string text;
        for (const SqlValue& value : bound.row(row)) append_fingerprint(value.text, text);
        cache_.add(text, batch->columns.back()->values<std::int64_t>()[row]);
      }
      context().counters().input += static_cast<std::int64_t>(batch->rows);
    }
  }

  bool looks_up(std::span<const SqlValue> row) const override {
    return !caches() || cache_.find(fingerprint(row)) == nullptr;
  }

  void treat(KeyedTable& table, Outcome& outcome) override {
    std::string text = fingerprint(table.operands());
    if (const std::int64_t* known = cache_.find(text)) {
      outcome.result = *known;
      return;
    }
    const Found* found = table.find();
    ++outcome.counted.input;
    outcome.result =
        found != nullptr ? whole_number(found->cells.front(), settings_.technical_key) : insert(table, outcome);
    if (!caches()) return;
    cache_.add(text, *outcome.result);
    unsettled_.push_back(std::move(text));
  }

  void settle(bool stands) override {
    DimensionWriter::settle(stands);
    if (!stands) std::ranges::for_each(unsettled_, [&](const std::string& text) { cache_.remove(text); });
    unsettled_.clear();
  }

  Batch output(Batch passed, Column results) const override {
    Batch rows = only(kept_, passed);
    rows.add(std::move(results));
    return rows;
  }

  const Settings& settings_;
  std::vector<Slot> slots_;
  Columns kept_;
  LookupCache<std::int64_t> cache_;
  std::vector<std::string> unsettled_;  ///< What has been added to the cache and may yet be undone.
};

const StepRegistration<CombinationLookup, Settings> registration({
    .id = "CombinationLookup",
    .label = "Combination lookup/update",
    .category = "Databases",
    .summary = "Adds the technical key of each row's combination of values, and inserts a combination that is new.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
