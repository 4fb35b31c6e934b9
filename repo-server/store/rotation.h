#pragma once

#include <string>

#include "repo-server/store/repository.h"

namespace samovar::store {

struct Rotated {
  std::string old_fingerprint;
  std::int64_t resealed = 0;
  std::int64_t lost = 0;  ///< Sets whose key is not in the keyring. They stay as they are.
};

/// Makes `key` the repository's, and seals every secret again under it, while daemons run. Each key is on disk before
/// anything is sealed under it, and none is deleted, so a rotation may die at any point and be run again.
Rotated rotate_key(Repository& repository, const auth::SealingKey& key);

}  // namespace samovar::store
