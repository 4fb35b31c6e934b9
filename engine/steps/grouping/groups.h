#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/step.h"
#include "engine/steps/grouping/aggregate.h"
#include "engine/value/key_index.h"
#include "engine/value/ordering.h"

namespace samovar::engine {

/// The settings that both Group by steps have.
struct GroupSettings {
  struct Key {
    std::string name;

    void declare(meta::Form& form) { form.text(name, {"name", "Field", meta::Role::field}); }
  };

  struct Result {
    std::string name;
    std::string subject;
    Aggregation how = Aggregation::sum;
    std::string argument;

    void declare(meta::Form& form) {
      form.text(name, {"aggregate", "Name", meta::Role::new_field, meta::Code{"aggregate_name"}});
      form.text(subject, {"subject", "Subject", meta::Role::field});
      form.choice(how, {"type", "Type"}, aggregation_choices);
      form.text(argument, {"valuefield", "Separator or percentile", meta::Code{"aggregate_value_field"}});
    }
  };

  std::vector<Key> keys;
  std::vector<Result> results;
  bool always_gives_a_row = false;

  void declare(meta::Form& form);
};

/// The keys and aggregates of the groups that a step has open, which are numbered from 0.
class Groups {
 public:
  enum class Style {
    summary,         ///< Keys from each group's last row, and results with their subjects' lengths.
    hashed_summary,  ///< Keys from the first row, and results with their subjects' masks.
    beside_rows,     ///< No keys, and results with their subjects' masks.
  };

  Groups(const GroupSettings& settings, Style style, const StepContext& context);

  /// Of the batches that `results` gives.
  const Layout& layout() const { return layout_; }
  const KeyEncoder& keys() const { return keys_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const;

  /// Adds each row to its group, opening groups as needed. Returns, for Style::beside_rows, each running result so far.
  Batch add(const Batch& batch, std::span<const std::uint32_t> groups);
  Batch results(std::size_t begin, std::size_t end);
  /// The results of the first groups, which are then dropped.
  Batch close(std::size_t groups);
  /// The one row for no input: counts are 0, and all else is null.
  Batch result_of_nothing();

  /// The fields of `layout` that `add` gives running results for.
  const std::vector<std::size_t>& running_fields() const { return running_fields_; }

 private:
  struct Item {
    std::optional<std::size_t> subject;
    std::unique_ptr<Aggregate> aggregate;
    bool null_is_zero = false;
  };

  void resize(std::size_t groups);

  KeyEncoder keys_;
  Layout layout_;
  std::vector<Item> items_;
  std::vector<std::size_t> running_fields_;
  std::size_t size_ = 0;
};

/// Writes a summary of each run of neighbouring rows with one key. `groups` must be empty. False if there were no rows.
bool summarise_runs(Groups& groups, const std::function<std::optional<Batch>()>& read, Streams& streams);

}  // namespace samovar::engine
