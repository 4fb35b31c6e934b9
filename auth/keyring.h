#pragma once

#include <map>
#include <mutex>
#include <string>

#include "auth/sealing_key.h"

namespace samovar::auth {

/// The key in a file, and those beside it whose names add a dot and anything to its name: earlier keys, and the next.
/// Thread-safe.
class Keyring {
 public:
  explicit Keyring(std::string file) : file_(std::move(file)) {}

  const std::string& file() const { return file_; }

  /// Null if no file holds it. Looks again each time, so that a running server finds a key that has just been made.
  const SealingKey* find(const std::string& fingerprint) const;

  /// Writes the key beside the file, named for its fingerprint.
  void keep(const SealingKey& key) const { key.write(file_ + "." + key.fingerprint()); }

 private:
  std::string file_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, SealingKey> keys_;
};

}  // namespace samovar::auth
