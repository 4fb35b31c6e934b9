#include "repo-server/store/rotation.h"

#include <fmt/core.h>

#include "repo-server/store/audit.h"
#include "repo-server/store/sealed_secrets.h"

namespace samovar::store {
namespace {

/// Few, so that commits get their turn in between.
constexpr std::int64_t sets_at_once = 200;

void switch_key(Transaction& transaction, const auth::SealingKey& key) {
  const auth::Keyring& keys = transaction.keys();
  keys.keep(transaction.key());
  if (const std::optional<auth::SealingKey> replaced = auth::SealingKey::read(keys.file())) keys.keep(*replaced);
  keys.keep(key);
  key.write(keys.file());
  transaction.sql().query("update sv_repository set key_fingerprint = ? where id = 1", {key.fingerprint()});
  audit(transaction.sql(), Actor(),
        {"key.rotate", key.fingerprint(), fmt::format("from {}", transaction.key_fingerprint())});
}

}  // namespace

Rotated rotate_key(Repository& repository, const auth::SealingKey& key) {
  Rotated done;
  repository.transact([&](Transaction& transaction) {
    done.old_fingerprint = transaction.key_fingerprint();
    if (done.old_fingerprint != key.fingerprint()) switch_key(transaction, key);
  });
  // From here on, every daemon seals under the new key: it reads the fingerprint under the same lock.
  Id after = 0;
  for (bool more = true; more;) {
    repository.transact([&](Transaction& transaction) {
      const Rows rows =
          transaction.sql().query("select id from sv_secrets where id > ? and key_fingerprint <> ? order by id limit ?",
                                  {after, transaction.key_fingerprint(), sets_at_once});
      for (const Row& row : rows) {
        after = row.integer(0);
        ++(reseal_secrets(transaction, after) ? done.resealed : done.lost);
      }
      more = !rows.empty();
    });
  }
  repository.database().read([](Connection& sql) { sql.scrub(); });
  return done;
}

}  // namespace samovar::store
