#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/runtime/step.h"
#include "engine/value/ordering.h"

namespace samovar::engine {

/// One of the inputs that a step walks in the order of their keys.
class SortedInput {
 public:
  struct Side {
    std::string step;
    std::vector<std::string> keys;
    std::optional<Input> input;    ///< By default all that comes from `step`.
    std::vector<bool> descending;  ///< For each key; by default as the rows were last sorted.
  };
  /// Inputs whose keys compare with each other. Throws UserError if a step or field is missing.
  static std::vector<SortedInput> all(std::span<const Side> sides, const StepContext& context);
  static std::pair<SortedInput, SortedInput> pair(const Side& left, const Side& right, const StepContext& context);

  const Layout& layout() const { return *layout_; }

  /// Whether the rows at hand are used up, so that `refill` is due.
  bool is_used_up() const { return row_ == batch_.rows; }
  /// Reads on, and keeps the rows that are not yet passed. That renumbers them. False if nothing more comes.
  bool refill(Streams& streams);
  bool has_ended() const { return ended_; }

  const Batch& batch() const { return batch_; }
  std::uint32_t row() const { return row_; }
  std::string_view key() const { return keys_[row_]; }
  void pass(std::uint32_t rows = 1) { row_ += rows; }
  /// How many of the rows at hand, from the present one on, have its key.
  std::uint32_t run_length() const;

  /// Says which row was the first to come after a greater one, if any has.
  const std::optional<std::string>& disorder() const { return disorder_; }

 private:
  SortedInput(const Side& side, const StepContext& context);
  Column encode(const Batch& batch) const;

  std::string step_;
  Input input_;
  const Layout* layout_;
  std::vector<std::size_t> key_columns_;
  std::vector<Converter> converters_;
  KeyEncoder encoder_;

  Batch batch_;
  ColumnPtr key_column_;
  std::span<const std::string_view> keys_;
  std::uint32_t row_ = 0;
  std::int64_t rows_read_ = 0;
  bool ended_ = false;
  std::optional<std::string> disorder_;
};

}  // namespace samovar::engine
