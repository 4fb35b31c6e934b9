#include "repo-server/store/sql/database.h"

#include "meta/error.h"

namespace samovar::store {

/// One place in the pool, with an idle connection if there was one.
class Database::Lease {
 public:
  explicit Lease(Database& pool) : pool_(pool) {
    std::unique_lock lock(pool_.pool_mutex_);
    if (!pool_.freed_.wait_for(lock, longest_wait, [&] { return pool_.in_use_ < max_connections; })) {
      throw Unavailable("all connections to the database are busy");
    }
    ++pool_.in_use_;
    if (pool_.idle_.empty()) return;
    connection = std::move(pool_.idle_.back());
    pool_.idle_.pop_back();
  }

  ~Lease() {
    const std::lock_guard lock(pool_.pool_mutex_);
    if (connection) pool_.idle_.push_back(std::move(connection));
    --pool_.in_use_;
    pool_.freed_.notify_one();
  }

  std::unique_ptr<Connection> connection;

 private:
  static constexpr int max_connections = 16;
  static constexpr std::chrono::seconds longest_wait{30};

  Database& pool_;
};

Database::Database(const std::string& url) {
  constexpr std::string_view sqlite = "sqlite:";
  if (url.starts_with(sqlite) && url.size() > sqlite.size()) {
    // From "./", so that ":memory:" and "file:…" mean nothing special.
    const std::string file = (url[sqlite.size()] == '/' ? "" : "./") + url.substr(sqlite.size());
    connect_ = [file] { return connect_sqlite(file); };
    has_one_writer_ = true;
  } else if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
    connect_ = [url] { return connect_postgresql(url); };
  } else if (url.starts_with("mysql://") || url.starts_with("mariadb://")) {
    connect_ = [url] { return connect_mysql(url); };
  } else {
    throw UserError("the database must be sqlite:FILE, postgresql://… or mysql://…");
  }
}

void Database::read(const Work& work) { with_connection(work, true); }

Rows Database::query(const std::string& sql, std::initializer_list<Value> parameters) {
  Rows rows;
  read([&](Connection& connection) { rows = connection.query(sql, parameters); });
  return rows;
}

void Database::write(const Work& work) {
  std::unique_lock one_writer(writer_mutex_, std::defer_lock);
  if (has_one_writer_) one_writer.lock();
  bool may_repeat = true;
  const auto transaction = [&](Connection& connection) {
    connection.execute(std::string(connection.dialect().begin));
    may_repeat = false;
    try {
      work(connection);
      connection.execute("commit");
    } catch (const Unavailable&) {
      throw;  // The connection will be closed, which rolls back.
    } catch (...) {
      try {
        connection.execute("rollback");
      } catch (const std::exception& failure) {
        throw Unavailable(failure.what());
      }
      throw;
    }
  };
  with_connection(transaction, may_repeat);
}

void Database::with_connection(const Work& work, const bool& may_repeat) {
  Lease lease(*this);
  for (bool first = true;; first = false) {
    try {
      if (!lease.connection) lease.connection = connect_();
      return work(*lease.connection);
    } catch (const ConnectionLost&) {
      lease.connection.reset();
      if (!first || !may_repeat) throw;
    } catch (const Unavailable&) {
      lease.connection.reset();
      throw;
    }
  }
}

}  // namespace samovar::store
