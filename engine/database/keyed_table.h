#pragma once

#include "engine/database/repeated_sql.h"

namespace samovar::engine {

/// All that a step may ask of a table for one row.
struct TablePlan {
  struct Write {
    enum class Kind { insert, update, remove };

    Kind kind = Kind::insert;
    std::vector<Assignment> values;
    /// Instead of the plan's keys. They must pick no row that the plan's equalities do not.
    std::optional<std::vector<Key>> keys;
    std::string generated_key;  ///< The column of an insert's key, if that is needed.
  };

  /// Gives its number. Inserts come first, then updates, then deletes, and a row makes its writes in that order.
  std::size_t add(Write write) {
    writes.push_back(std::move(write));
    return writes.size() - 1;
  }

  std::vector<Key> keys;
  std::vector<std::string> read;           ///< The columns that a lookup gives.
  std::vector<std::string> highest_first;  ///< The columns that choose among several rows found.
  std::vector<Write> writes;
};

/// A table that is looked up and written as if row by row, while the work is sent in bulk.
///
/// Two rows whose keys are sure to differ in the server's eyes touch different rows of a plain table. So their lookups
/// can be made ahead, and their writes can wait and be sent by kind. A row whose key may be that of an earlier one has
/// the waiting writes sent, and is looked up afresh. Where nothing is sure, each statement is sent as it is asked for.
///
/// For one thread. Methods throw SqlError.
class KeyedTable {
 public:
  /// `name` is as SQL spells it. The plan must outlive this.
  KeyedTable(Database& database, std::string name, const TablePlan& plan, bool goes_on_after_errors);

  const std::string& name() const { return name_; }
  /// Whether rows can be tried together, undone and tried again, with the result of one try.
  bool can_retry() const { return !identity_.empty() || database_.sql().family() == SqlFamily::sqlite; }

  /// Begins a run of rows of one batch, of which these will be looked up.
  void look_ahead(const BoundRows& operands, const Selection& rows);
  /// What follows is about this row. If it `may_wait`, its writes may fail in a later call, `flush` at the latest.
  void begin_row(const BoundRows& operands, std::size_t row, bool may_wait);
  void flush();
  /// Drops the writes that wait, after a failure.
  void forget();

  std::span<const SqlValue> operands() const { return operands_; }
  void set(Slot slot, std::int64_t value);
  void copy(Slot from, Slot to) { operands_[to] = operands_[from]; }
  /// Null if no row matches.
  const Found* find();
  /// Whether writing the operand would change that one of the columns read.
  bool differs(const Found& found, std::size_t column, Slot slot);
  void write(std::size_t which);
  /// For an insert with a generated key, which it gives.
  std::int64_t insert_for_key(std::size_t which);
  /// How many statements that write the row has asked for.
  std::int64_t writes() const { return writes_; }

 private:
  /// A key that sets rows apart: it is tested for equality, and a row that is written keeps it.
  struct Identity {
    Slot slot = 0;
    PlainTable::Column column;
  };

  /// Gives, for each write, whether it must be made in turn.
  std::vector<bool> examine(bool goes_on_after_errors);
  bool is_kept_by_writes(const Key& key) const;
  RowStatement statement_for(const TablePlan::Write& write) const;
  std::optional<std::string> identity_of_row() const;
  void note_write();

  Database& database_;
  std::string name_;
  const TablePlan& plan_;
  std::vector<Identity> identity_;  ///< Empty if the table is worked on row by row.
  std::vector<bool> is_in_turn_;    ///< By write: it changes a unique column, so its order among updates counts.
  Lookup lookup_;
  std::vector<WriteQueue> queues_;
  std::vector<Field> read_fields_;

  /// The identities that were written since looking ahead, with the number of flushes before their last write.
  std::unordered_map<std::string, std::size_t> written_;
  bool has_written_anywhere_ = false;  ///< For a row with no sure identity.
  std::size_t flushes_ = 0;
  std::optional<std::size_t> waiting_in_turn_;

  std::size_t row_ = 0;
  std::vector<SqlValue> operands_;
  std::map<Slot, std::string> filled_;
  std::optional<std::string> row_identity_;
  bool may_wait_ = false;
  bool is_stale_ = false;
  std::int64_t writes_ = 0;
  Answer answer_;
};

}  // namespace samovar::engine
