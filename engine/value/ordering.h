#pragma once

#include <compare>
#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/value/conversion.h"

/// Kettle's order of values. Null is below all, and the empty String is null unless the options say otherwise. Strings
/// go by UTF-16 code unit, trimmed and in any case if their field says so.
namespace samovar::engine {

/// Compares two values of one field, neither null.
class ValueOrder {
 public:
  explicit ValueOrder(const Field& field)
      : is_binary_(field.type == Type::binary), ignores_case_(field.ignores_case), trim_(field.trim) {}

  template <typename Value>
  std::weak_ordering operator()(const Value& left, const Value& right) const {
    return left <=> right;
  }
  std::weak_ordering operator()(double left, double right) const;
  std::weak_ordering operator()(std::string_view left, std::string_view right) const;

 private:
  bool is_binary_;
  bool ignores_case_;
  Trim trim_;
};

/// 1 for each row that counts as null.
std::vector<std::uint8_t> null_mask(const Column& column, const ValueOptions& options);

/// The field that two fields' values are converted to for comparing: the left one, unless that would lose a fraction.
Field comparison_field(const Field& left, const Field& right);

/// Turns chosen columns of each row into bytes that are equal for equal rows, and that memcmp orders as the rows. No
/// key is the start of another. Sorting, grouping, joining and looking up all work on these. Thread-safe once set up.
class KeyEncoder {
 public:
  explicit KeyEncoder(const ValueOptions& options) : empty_is_null_(!options.empty_string_differs_from_null) {}

  void add(std::size_t column, const Field& field, bool descending = false) {
    parts_.push_back({column, field.trim, field.ignores_case, descending});
  }

  /// A Binary column.
  Column operator()(const Batch& batch) const;

 private:
  struct Part {
    std::size_t column = 0;
    Trim trim = Trim::none;
    bool ignores_case = false;
    bool descending = false;
  };

  void encode(const Part& part, const Column& column, std::vector<char*>& cursors) const;

  std::vector<Part> parts_;
  bool empty_is_null_;
};

}  // namespace samovar::engine
