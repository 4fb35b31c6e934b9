#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "meta/secrets.h"
#include "repo-server/store/repository.h"

/// The secrets of one version, sealed together.
namespace samovar::store {

using Secrets = std::vector<meta::Secret>;

void insert_secrets(Connection& sql, const auth::SealingKey& key, const std::map<Id, const Secrets*>& sets);

/// Leaves out a set whose key is not among `keys`. Throws if one is missing or damaged.
std::map<Id, Secrets> read_secrets(Connection& sql, const auth::Keyring& keys, std::span<const Id> ids);

/// Seals a set again, under the transaction's key. False if its own key is lost.
bool reseal_secrets(Transaction& transaction, Id id);

}  // namespace samovar::store
