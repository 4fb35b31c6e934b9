#pragma once

#include "engine/database/operands.h"
#include "meta/settings.h"

/// The conditions by which steps pick rows of a table, and the statements that are made of them.
namespace samovar::engine {

/// The column stands on the left.
enum class Comparator {
  equal,
  equal_or_both_null,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  like,
  between,
  is_null,
  is_not_null,
  null_or_at_most,
};

struct Key {
  bool is_equality() const { return comparator == Comparator::equal || comparator == Comparator::equal_or_both_null; }
  bool has_operand() const { return comparator != Comparator::is_null && comparator != Comparator::is_not_null; }

  std::string column;
  Comparator comparator = Comparator::equal;
  Slot slot = 0;
  Slot upper_slot = 0;  ///< For `between`.
};

struct KeySetting {
  std::string field;
  std::string column;
  Comparator comparator = Comparator::equal;
  std::string upper_field;

  void declare(meta::Form& form);
};

/// Throws MissingField.
std::vector<Key> keys_of(std::span<const KeySetting> settings, Operands& operands);

/// A column, and the value that a statement gives it.
struct Assignment {
  std::string column;
  Slot slot = 0;
};

/// A statement whose values come from a row's operands. Tables are as SQL spells them, and columns as settings do.
class RowStatement {
 public:
  /// `order_by` is SQL. The server is told of the limit if its SQL has a simple way to.
  static RowStatement select(const SqlSpelling& spelling, std::string_view table, std::span<const std::string> columns,
                             std::span<const Key> keys, std::string_view order_by, int limit);
  static RowStatement insert(const SqlSpelling& spelling, std::string_view table, std::span<const Assignment> values);
  static RowStatement update(const SqlSpelling& spelling, std::string_view table, std::span<const Assignment> values,
                             std::span<const Key> keys);
  static RowStatement remove(const SqlSpelling& spelling, std::string_view table, std::span<const Key> keys);

  /// Appends what the statement takes for one row.
  void add_values(std::span<const SqlValue> operands, std::vector<SqlValue>& values) const;
  /// Equal for two rows if the statement takes the same values for them.
  std::string fingerprint(std::span<const SqlValue> operands) const;

  RepeatedStatement sql;
  std::optional<InsertTarget> inserts_into;

 private:
  struct Place {
    Slot slot = 0;
    bool only_tells_null = false;  ///< With 1 or 0, since not every server can test a value whose type it must guess.
  };

  void add_place(Statement& part, std::string_view before, Place place);
  void add_conditions(const SqlSpelling& spelling, std::span<const Key> keys);

  std::vector<Place> places_;
};

/// Adds a value to a text that is equal only for equal lists of values.
void append_fingerprint(Cell cell, std::string& fingerprint);

std::vector<std::string> spelled(const SqlSpelling& spelling, std::span<const std::string> names);

}  // namespace samovar::engine
