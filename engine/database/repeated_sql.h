#pragma once

#include <deque>
#include <unordered_map>

#include "engine/database/key_conditions.h"

/// Statements that a step runs for each row, sent for many rows at once where the driver has a way to. Whether that
/// gives the same result is for the caller to know. All is for one thread, and throws SqlError.
namespace samovar::engine {

/// The first row that a query finds.
struct Found {
  TextRow cells;
  bool has_more = false;
};
using Answer = std::optional<Found>;

class Lookup {
 public:
  /// `select` gives at most `limit` rows.
  Lookup(Database& database, RowStatement select, int limit);

  const RowStatement& statement() const { return select_; }
  Answer ask(std::span<const SqlValue> operands);

  /// Asks for these rows of a batch at once, and forgets earlier batches. If the server refuses one, none is answered.
  void look_ahead(const BoundRows& operands, const Selection& rows);
  /// Null if the row was not looked up ahead.
  const Answer* ahead(std::size_t row) const;

 private:
  Database& database_;
  RowStatement select_;
  Statement single_;
  int limit_;
  std::optional<std::unique_ptr<BulkStatement>> bulk_;  ///< Once the driver has been asked.
  std::vector<Answer> answers_;
  Selection answer_of_row_;
};

class WriteQueue {
 public:
  WriteQueue(Database& database, RowStatement write);

  SqlOutcome write_now(std::span<const SqlValue> operands);
  /// Keeps a copy of the values until `flush`.
  void add(std::span<const SqlValue> operands);
  void flush();
  void clear();

 private:
  void prepare();

  Database& database_;
  RowStatement write_;
  Statement single_;
  bool is_prepared_ = false;
  std::unique_ptr<BulkInsert> inserts_;
  std::unique_ptr<BulkStatement> bulk_;
  std::vector<SqlValue> values_;
  std::size_t rows_ = 0;
  Column texts_{Type::binary};
};

/// What a step remembers by fingerprint. Past `capacity`, if that is positive, the oldest goes.
template <typename Value>
class LookupCache {
 public:
  explicit LookupCache(int capacity) : capacity_(capacity) {}

  const Value* find(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  void add(const std::string& key, Value value) {
    if (!values_.insert_or_assign(key, std::move(value)).second || capacity_ <= 0) return;
    order_.push_back(key);
    if (std::ssize(order_) <= capacity_) return;
    values_.erase(order_.front());
    order_.pop_front();
  }

  void remove(const std::string& key) { values_.erase(key); }

 private:
  int capacity_;
  std::unordered_map<std::string, Value> values_;
  std::deque<std::string> order_;
};

std::vector<Type> types_of(std::span<const SqlValue> values);

}  // namespace samovar::engine
