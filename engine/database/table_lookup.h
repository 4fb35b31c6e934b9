#pragma once

#include "engine/database/repeated_sql.h"

namespace samovar::engine {

class LoadedTable;

/// Finds a row of a table for each row of a batch, by asking the server or in a copy that it holds. For one thread.
class TableLookup {
 public:
  enum class Memory {
    none,
    answers,  ///< The server is asked once for each key.
    /// Keys are compared in memory, as Kettle compares values. With equalities alone the last row that matches counts,
    /// and otherwise the first. Operands must have their columns' types.
    table,
  };

  struct Plan {
    std::string table;  ///< As SQL spells it.
    std::vector<Key> keys;
    std::vector<std::string> columns;
    Layout fields;  ///< As which the columns are read.
    std::string order_by;
    Memory memory = Memory::none;
    int most_answers = 0;
    bool refuses_several = false;
  };

  struct Result {
    Batch values;                     ///< Null where nothing is found.
    std::vector<std::uint8_t> found;  ///< 1 or 0 for each row.
    std::vector<RowError> errors;     ///< In row order.
    std::int64_t lookups = 0;         ///< How often the server was asked,
    std::int64_t rows_read = 0;       ///< and how many rows came.
  };

  /// The operands must outlive this.
  TableLookup(Database& database, Plan plan, const Operands& operands, const StepContext& context);
  ~TableLookup();

  Result find(const Batch& input);

 private:
  void load(Result& result);
  void find_loaded(const Batch& input, Result& result);
  void ask_server(const Batch& input, Result& result);
  /// Nothing, with an error in the result, if the row is at fault.
  Answer answer_for(const BoundRows& bound, std::size_t row, Result& result);

  Database& database_;
  Plan plan_;
  const Operands& operands_;
  const StepContext& context_;
  Lookup lookup_;
  LookupCache<Answer> cache_;
  std::unique_ptr<LoadedTable> loaded_;
};

}  // namespace samovar::engine
