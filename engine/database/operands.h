#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "engine/database/database.h"
#include "engine/runtime/step_context.h"

namespace samovar::engine {

/// The place of a value among a step's Operands.
using Slot = std::size_t;

/// The values that a step's statements take from each row: fields, and what the step derives from them.
class Operands {
 public:
  using Source = std::function<ColumnPtr(const Batch& input, std::vector<RowError>& errors)>;

  explicit Operands(const StepContext& context) : context_(context) {}

  Slot computed(Field field, Source source) {
    sources_.push_back(std::move(source));
    return layout_.add(std::move(field));
  }

  /// A field has one slot, however often it is asked for. Throws MissingField.
  Slot field(std::string_view name) {
    const std::size_t index = context_.input().require(name);
    const auto [known, is_new] = fields_.emplace(index, layout_.size());
    if (is_new) computed(context_.input()[index], [index](const Batch& input, auto&) { return input.columns[index]; });
    return known->second;
  }

  Slot converted(Slot slot, Type type) {
    Field target = layout_[slot];
    if (target.type == type) return slot;
    target.type = type;
    const Converter convert(layout_[slot], target, context_.value_options());
    return computed(std::move(target), [convert, source = sources_[slot]](const Batch& input, auto& errors) {
      return convert(source(input, errors), errors);
    });
  }

  /// `value` is of the type's own storage.
  template <typename Value>
  Slot constant(Type type, Value value) {
    Column one(type);
    one.push(value);
    return repeated(share(std::move(one)));
  }
  /// Null, unless the step fills it in for a row.
  Slot blank(Type type, int length = -1) {
    const Slot slot = repeated(share(Column::of_nulls(type, 1)));
    layout_[slot].length = length;
    return slot;
  }
  /// A Date, which `milliseconds` gives once for each batch.
  Slot date(const std::function<std::int64_t()>& milliseconds) {
    return computed({"", Type::date}, [milliseconds](const Batch& input, auto& /*errors*/) {
      Column dates(Type::date, input.rows);
      std::ranges::fill(dates.values<std::int64_t>(), milliseconds());
      return share(std::move(dates));
    });
  }

  const Layout& layout() const { return layout_; }

  /// One column for each slot. What cannot be converted is null, and adds to `errors`.
  Batch columns(const Batch& input, std::vector<RowError>& errors) const {
    Batch all{input.rows};
    all.columns.reserve(sources_.size());
    for (const Source& source : sources_) all.columns.push_back(source(input, errors));
    return all;
  }

  /// Text is left to the server to read as the column needs.
  BoundRows bind(const Batch& input, const Database& database, std::vector<RowError>& errors) const {
    std::vector<std::size_t> slots(layout_.size());
    std::iota(slots.begin(), slots.end(), 0);
    BoundRows bound = database.values().bind(columns(input, errors), layout_, slots);
    for (SqlValue& value : bound.values) {
      if (value.type == Type::string) value.type = Type::none;
    }
    return bound;
  }

 private:
  Slot repeated(const ColumnPtr& one) {
    return computed({"", one->type()}, [one](const Batch& input, auto&) { return share(one->repeat(0, input.rows)); });
  }

  const StepContext& context_;
  Layout layout_;
  std::vector<Source> sources_;
  std::map<std::size_t, Slot> fields_;
};

}  // namespace samovar::engine
