#include "repo-server/store/repository.h"

#include "meta/error.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/sql/migrations.h"

namespace samovar::store {

const auth::SealingKey& Transaction::key() const {
  if (const auth::SealingKey* found = keys().find(key_fingerprint_)) return *found;
  throw Unavailable(fmt::format("the repository's key is now {}; copy it to {}.{}", key_fingerprint_, keys().file(),
                                key_fingerprint_));
}

Repository::Repository(const std::string& url) : database_(url) { migrate(database_); }

void Repository::load_key(const std::string& file, bool replace) {
  keys_.emplace(file);
  transact([&](Transaction& transaction) {
    const std::string& expected = transaction.key_fingerprint();
    if (expected.empty() || replace) {
      const std::string fingerprint = auth::SealingKey::read_or_create(file).fingerprint();
      transaction.sql().query("update sv_repository set key_fingerprint = ? where id = 1", {fingerprint});
      if (replace) audit(transaction.sql(), Actor(), {"key.replace", fingerprint});
      return;
    }
    if (keys_->find(expected) != nullptr) return;
    const std::optional<auth::SealingKey> key = auth::SealingKey::read(file);
    throw UserError(
        "the database's secrets are sealed under the key {}, but {} {}. Put that key there or name it with "
        "--key-file. If it is lost, 'samovar-server replace-key' gives up the stored passwords and keeps all else",
        expected, file, key ? "holds the key " + key->fingerprint() : "does not exist");
  });
}

Revision Repository::head() { return database_.query("select head from sv_repository where id = 1").at(0).integer(0); }

void Repository::transact(const std::function<void(Transaction&)>& work) {
  static const std::int64_t schema = std::ssize(migration_scripts());
  const std::lock_guard queue(writers_);
  database_.write([&](Connection& connection) {
    const Row counter = connection
                            .query(fmt::format("select head, last_id, key_fingerprint, (select max(number) from "
                                               "sv_migration) from sv_repository where id = 1{}",
                                               connection.dialect().for_update))
                            .at(0);
    if (counter.integer(3) != schema)
      throw Unavailable("a newer Samovar has migrated the database; upgrade this server");
    Transaction transaction(connection, keys_);
    transaction.head_ = transaction.new_head_ = counter.integer(0);
    transaction.last_id_ = counter.integer(1);
    transaction.key_fingerprint_ = counter.text(2);
    work(transaction);
    if (transaction.last_id_ == counter.integer(1) && transaction.new_head_ == transaction.head_) return;
    connection.query("update sv_repository set head = ?, last_id = ? where id = 1",
                     {transaction.new_head_, transaction.last_id_});
  });
}

}  // namespace samovar::store
