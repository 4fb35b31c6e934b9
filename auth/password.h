#pragma once

#include <string>
#include <string_view>

namespace samovar::auth {

/// Argon2id with a fresh salt, in the PHC string format, which records its own cost.
std::string hash_password(std::string_view password);

/// An empty `hash` matches nothing and takes as long, so that timing does not tell which users exist.
bool verify_password(const std::string& hash, std::string_view password);

/// 96 random bits, as text.
std::string generate_password();

}  // namespace samovar::auth
