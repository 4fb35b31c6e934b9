#pragma once

#include "engine/database/database_step.h"
#include "engine/database/keyed_table.h"

namespace samovar::engine {

/// A step that, for each row, looks a table up and then writes to it. It says what one row does; this class tries many
/// rows together and, if the server refuses something, undoes them and has them treated one by one.
class KeyedWriter : public DatabaseStep {
 public:
  void run(Streams& streams) final;
  std::optional<TableNeed> table_needed() const override;

 protected:
  /// With variables replaced.
  struct Destination {
    std::string schema;
    std::string table;
    std::int64_t commit_size = 0;  ///< In statements that write. With none, each is kept at once.
    const char* error_code = "";
    std::optional<Slot> table_slot;  ///< Of a String that names the table instead.
  };

  /// What became of a row.
  struct Outcome {
    Counters counted;
    std::optional<std::int64_t> result;
    std::optional<RowError> error;  ///< The row's number, and a code if it has none, are filled in.
  };

  KeyedWriter(const std::string& connection, Destination where, StepContext& context);

  /// May be called again for a row, after `settle(false)`.
  virtual void treat(KeyedTable& table, Outcome& outcome) = 0;
  /// Whether `treat` will look this row up, as far as can be told beforehand.
  virtual bool looks_up(std::span<const SqlValue> /*row*/) const { return true; }
  /// Before the first row is treated.
  virtual void begin(const std::string& /*table*/) {}
  /// Whether what was done since the last call stands, or has been undone.
  virtual void settle(bool /*stands*/) {}
  /// The rows that go on. `results` are Integers.
  virtual Batch output(Batch passed, Column /*results*/) const { return passed; }

  RowError key_not_found(const KeyedTable& table) const;

  Destination destination;
  Operands operands;
  TablePlan plan;

 private:
  struct Work;

  KeyedTable& table_named(std::string_view from_row);
  void treat_batch(const Batch& batch, Streams& streams);
  void treat_run(KeyedTable& table, Work& work, std::size_t first, std::size_t end);
  bool treat_together(KeyedTable& table, Work& work, std::size_t first, std::size_t& end);
  void treat_alone(KeyedTable& table, Work& work, std::size_t row);
  void treat_row(KeyedTable& table, Work& work, std::size_t row, bool may_wait);
  void account(Work& work, std::size_t first, std::size_t end);

  std::map<std::string, KeyedTable, std::less<>> tables_;
  std::int64_t commit_size_ = 0;
  std::int64_t uncommitted_ = 0;
  std::size_t rows_before_ = 0;
};

}  // namespace samovar::engine
