#pragma once

#include <string>
#include <string_view>

#include "auth/digest.h"

namespace samovar::auth {

/// A bearer token. Only its id and its hash are kept.
struct Token {
  static Token generate() { return {to_hex(random_bytes(8)), "samovar_" + to_hex(random_bytes(32))}; }
  /// A token has 256 random bits, so a fast hash is enough.
  static std::string hash_of(std::string_view text) { return sha256(text); }

  std::string id;  ///< Names the token in listings, and tells nothing of it.
  std::string text;
};

}  // namespace samovar::auth
