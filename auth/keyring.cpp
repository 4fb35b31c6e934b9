#include "auth/keyring.h"

#include <filesystem>

namespace samovar::auth {
namespace {

namespace fs = std::filesystem;

/// Not all that lies beside the key need be one.
std::optional<SealingKey> read_if_key(const fs::path& file) {
  try {
    return SealingKey::read(file);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

const SealingKey* Keyring::find(const std::string& fingerprint) const {
  const std::lock_guard lock(mutex_);
  if (!keys_.contains(fingerprint)) {
    const auto add = [&](const std::optional<SealingKey>& key) {
      if (key) keys_.emplace(key->fingerprint(), *key);
    };
    const fs::path own = fs::absolute(file_);
    add(read_if_key(own));
    std::error_code unlisted;
    for (const fs::path& other : fs::directory_iterator(own.parent_path(), unlisted)) {
      if (other.filename().string().starts_with(own.filename().string() + ".")) add(read_if_key(other));
    }
  }
  const auto found = keys_.find(fingerprint);
  return found != keys_.end() ? &found->second : nullptr;
}

}  // namespace samovar::auth
