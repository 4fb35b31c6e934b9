#include "repo-server/store/sealed_secrets.h"

#include <set>

#include "meta/text.h"
#include "repo-server/store/sql/inserter.h"

namespace samovar::store {
namespace {

/// Ties sealed bytes to their row, and names their format.
std::string context_of(Id id) { return fmt::format("samovar secrets 1 {}", id); }

/// Six netstrings for each secret.
std::string serialised(const Secrets& secrets) {
  std::string bytes;
  for (const meta::Secret& secret : secrets) {
    for (const std::string& field : {secret.placeholder, secret.scope, secret.value, secret.written,
                                     std::to_string(secret.span.begin), std::to_string(secret.span.end)}) {
      bytes += fmt::format("{}:{},", field.size(), field);
    }
  }
  return bytes;
}

Secrets parsed(std::string_view bytes) {
  const auto number = [](std::string_view digits) { return meta::parse_integer<std::size_t>(digits).value(); };
  const auto next = [&] {
    const std::size_t colon = bytes.find(':');
    std::string field(bytes.substr(colon + 1, number(bytes.substr(0, colon))));
    bytes = bytes.substr(colon + field.size() + 2);
    return field;
  };
  Secrets secrets;
  while (!bytes.empty()) secrets.push_back({next(), next(), next(), next(), {number(next()), number(next())}});
  return secrets;
}

}  // namespace

void insert_secrets(Connection& sql, const auth::SealingKey& key, const std::map<Id, const Secrets*>& sets) {
  Inserter rows(sql, "sv_secrets (id, key_fingerprint, sealed)");
  for (const auto& [id, secrets] : sets) {
    rows.add({id, key.fingerprint(), Bytes{key.seal(serialised(*secrets), context_of(id))}});
  }
  rows.flush();
}

std::map<Id, Secrets> read_secrets(Connection& sql, const auth::Keyring& keys, std::span<const Id> ids) {
  std::set<Id> unread(ids.begin(), ids.end());
  std::map<Id, Secrets> sets;
  for (const Row& row : sql.query_in("select id, key_fingerprint, sealed from sv_secrets where id in",
                                     std::vector<Value>(unread.begin(), unread.end()))) {
    const Id id = row.integer(0);
    if (const auth::SealingKey* key = keys.find(row.text(1))) {
      const std::optional<std::string> plain = key->open(row.text(2), context_of(id));
      if (!plain) continue;
      sets[id] = parsed(*plain);
    }
    unread.erase(id);
  }
  if (!unread.empty()) throw std::runtime_error(fmt::format("secrets {} are missing or damaged", *unread.begin()));
  return sets;
}

bool reseal_secrets(Transaction& transaction, Id id) {
  const std::map<Id, Secrets> sets = read_secrets(transaction.sql(), transaction.keys(), {&id, 1});
  if (sets.empty()) return false;
  const auth::SealingKey& key = transaction.key();
  transaction.sql().query("update sv_secrets set key_fingerprint = ?, sealed = ? where id = ?",
                          {key.fingerprint(), Bytes{key.seal(serialised(sets.at(id)), context_of(id))}, id});
  return true;
}

}  // namespace samovar::store
