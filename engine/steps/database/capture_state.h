#pragma once

#include "engine/database/repeated_sql.h"
#include "engine/runtime/row_queue.h"

namespace samovar::engine {

/// What one incremental capture remembers between runs, in a table whose format docs/databases.md states.
/// For one thread. Methods throw UserError.
class CaptureState {
 public:
  struct Mark {
    /// No change from before it remains to be seen. Nothing until a row has had a timestamp.
    std::optional<std::int64_t> horizon;
    bool is_number = false;  ///< The timestamps are whole numbers, not times.
  };

  /// A row of the source, as it was last seen.
  struct Entry {
    bool is_deleted() const { return digest == deleted; }

    std::optional<std::int64_t> changed_at;  ///< It is forgotten once the horizon has passed this.
    std::string digest;
    std::string key_values;
  };

  static constexpr std::string_view deleted = "deleted";

  /// Creates the table if it is missing, and reads the mark. `settings` is a digest of those that the state depends on.
  CaptureState(Database& database, std::string table, std::string name, std::string settings, StepContext& context);

  const Mark& mark() const { return mark_; }
  std::vector<std::optional<Entry>> recall(std::span<const std::string> ids);
  /// Holds the entry until `save`.
  void note(std::string_view id, const Entry& entry, bool was_recalled);
  /// All in one transaction. Fails if another run has saved since this one began.
  void save(const Mark& mark);

 private:
  void create_table();
  void read_mark();
  void save_mark(const Mark& mark);
  void save_entries(const Mark& mark);
  Statement statement(std::string_view sql) const;
  SqlOutcome execute(std::string_view sql, std::initializer_list<SqlValue> values);

  Database& database_;
  std::string table_;
  std::string name_;
  std::string settings_;
  std::size_t batch_rows_;
  Mark mark_;
  std::int64_t runs_ = 0;
  Lookup lookup_;
  BatchBuilder noted_;
  RowQueue held_;
};

}  // namespace samovar::engine
