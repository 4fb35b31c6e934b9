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

/// Leaves out a set that was sealed under another key. Throws if one is missing or damaged.
std::map<Id, Secrets> read_secrets(Connection& sql, const auth::SealingKey& key, std::span<const Id> ids);

}  // namespace samovar::store
