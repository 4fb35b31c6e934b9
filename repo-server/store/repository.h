#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <string>

#include "auth/keyring.h"
#include "repo-server/store/sql/database.h"

namespace samovar::store {

using Revision = std::int64_t;
/// One counter numbers the rows of all tables. The root directory's ids are 0; elsewhere 0 stands for none.
using Id = std::int64_t;

/// The end of what has no end yet.
constexpr std::int64_t forever = std::numeric_limits<std::int64_t>::max();

/// A transaction that holds the repository's one counter row, so that no other such transaction, in any daemon, runs
/// beside it.
class Transaction {
 public:
  Connection& sql() const { return connection_; }
  /// The newest revision when the transaction began.
  Revision head() const { return head_; }
  const std::string& key_fingerprint() const { return key_fingerprint_; }
  const auth::Keyring& keys() const { return keys_.value(); }
  /// The key to seal under. Throws Unavailable if this server has not been given it.
  const auth::SealingKey& key() const;

  Id new_id() { return ++last_id_; }
  /// The number of the one revision that this transaction makes.
  Revision new_revision() { return new_head_ = head_ + 1; }

 private:
  friend class Repository;
  Transaction(Connection& connection, const std::optional<auth::Keyring>& keys)
      : connection_(connection), keys_(keys) {}

  Connection& connection_;
  const std::optional<auth::Keyring>& keys_;
  Revision head_ = 0;
  Revision new_head_ = 0;
  Id last_id_ = 0;
  std::string key_fingerprint_;
};

/// A database with Samovar's schema, and the key to its secrets. Keeps nothing of the database's in memory, so any
/// number of daemons can share one. Thread-safe once it has its key.
class Repository {
 public:
  /// Makes or migrates the schema.
  explicit Repository(const std::string& url);

  /// Reads the key from `file`, which is made only if the database has never had a key. Throws UserError if the key is
  /// missing or is not the database's, unless `replace` gives up the secrets that were sealed under the old one.
  void load_key(const std::string& file, bool replace = false);
  const auth::Keyring& keys() const { return keys_.value(); }

  Database& database() { return database_; }
  Revision head();

  /// Runs `work` at most once, and commits unless it throws.
  void transact(const std::function<void(Transaction&)>& work);

 private:
  Database database_;
  std::optional<auth::Keyring> keys_;
  /// Writers queue here, so that they do not take all connections only to wait for the counter row.
  std::mutex writers_;
};

}  // namespace samovar::store
