#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "engine/database/database_step.h"
#include "engine/runtime/row_queue.h"

/// What Database join and Dynamic SQL row have in common.
namespace samovar::engine {

struct QuerySettings {
  std::string connection;
  std::string sql;
  int limit = 0;
  bool is_outer = false;
  bool replaces_variables = false;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.integer(limit, {"rowlimit", "Most rows of each query"});
    form.text(sql, {"sql", "SQL", meta::Role::sql});
    form.flag(is_outer, {"outer_join", "Keep a row whose query finds nothing"});
    form.flag(replaces_variables, {"replace_vars", "Replace variables"});
  }
};

/// Joins each row with the rows of a query. Those of a whole batch are held before any goes on, since the steps that
/// follow may need the connection, or the file, that an open query holds.
class QueryJoin : public DatabaseStep {
 public:
  void run(Streams& streams) final;

 protected:
  QueryJoin(const QuerySettings& settings, StepContext& step);

  /// Calls `add` and `end_query` for each row in turn, or rejects it.
  virtual void join(const Batch& batch, Streams& streams) = 0;

  std::string expanded(std::string_view text) const;
  const std::string& sql() const { return sql_; }
  int limit() const { return settings_.limit; }
  /// The query's fields, and then the number of the row that was asked for.
  const Layout& held_layout() const { return layout_; }

  /// As in Kettle, a bad query fails the run only when a row comes.
  void learn_layout(const Statement& statement, std::span<const Type> types);

  /// Drops what is held.
  void start_again();
  void add(std::size_t row, std::span<const Cell> cells);
  void end_query(std::size_t row);

  /// `ask` adds the rows of one query. False if the server refuses it, and the row is rejected.
  bool join_row(const Batch& batch, std::size_t row, const char* code, Streams& streams,
                const std::function<void()>& ask);

 private:
  void pass_on(const Batch& batch, Streams& streams);

  const QuerySettings& settings_;
  std::string sql_;
  Layout layout_;
  std::optional<std::string> refusal_;
  std::optional<RowQueue> held_;
  std::optional<BatchBuilder> rows_;
  std::int64_t found_ = 0;  ///< By the query under way.
  std::int64_t fetches_ = 0;
};

}  // namespace samovar::engine
