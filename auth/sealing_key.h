#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace samovar::auth {

/// An AES-256-GCM key. Immutable.
class SealingKey {
 public:
  static SealingKey generate();
  /// Empty if there is no such file. Throws if it cannot be read or holds no key.
  static std::optional<SealingKey> read(const std::string& file);
  /// Writes a new key, durably and for its owner only. If the file exists it is left alone, and its key is returned.
  static SealingKey read_or_create(const std::string& file);

  /// Durably, and for its owner only. A file that is there is replaced in one step.
  void write(const std::string& file) const;

  /// Tells keys apart, and is safe to store and show.
  const std::string& fingerprint() const { return fingerprint_; }

  /// A random 12-byte nonce, the cipher text and a 16-byte tag. `context` is not stored, and is needed to open it.
  std::string seal(std::string_view plain, std::string_view context) const;
  /// Empty if the key or the context is another, or the bytes were changed.
  std::optional<std::string> open(std::string_view sealed, std::string_view context) const;

 private:
  explicit SealingKey(std::string bytes);

  std::string bytes_;
  std::string fingerprint_;
};

}  // namespace samovar::auth
