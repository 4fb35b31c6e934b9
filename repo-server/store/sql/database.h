#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "repo-server/store/sql/connection.h"

namespace samovar::store {

/// A pool of connections to one database, opened as they are needed. Thread-safe.
class Database {
 public:
  using Work = std::function<void(Connection&)>;

  /// `sqlite:FILE`, `postgresql://…` or `mysql://…`. Throws UserError for any other URL.
  explicit Database(const std::string& url);

  /// A connection that is not the pool's.
  std::unique_ptr<Connection> connect() const { return connect_(); }

  /// Runs `work` outside a transaction. If its connection turns out to be dead, runs it again on a new one.
  void read(const Work& work);
  Rows query(const std::string& sql, std::initializer_list<Value> parameters = {});

  /// Runs `work` at most once, in a transaction, and commits unless it throws. After Unavailable, the transaction may
  /// or may not have been committed.
  void write(const Work& work);

 private:
  class Lease;

  /// `may_repeat` says whether `work` can be run again after it has lost its connection.
  void with_connection(const Work& work, const bool& may_repeat);

  std::function<std::unique_ptr<Connection>()> connect_;
  std::mutex pool_mutex_;
  std::condition_variable freed_;
  int in_use_ = 0;
  std::vector<std::unique_ptr<Connection>> idle_;
  /// SQLite has one writer at a time, and would make the others poll.
  bool has_one_writer_ = false;
  std::mutex writer_mutex_;
};

}  // namespace samovar::store
