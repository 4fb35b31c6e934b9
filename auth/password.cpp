#include "auth/password.h"

#include <array>
#include <stdexcept>

#include <argon2.h>

#include "auth/digest.h"

namespace samovar::auth {
namespace {

constexpr std::uint32_t passes = 2;
constexpr std::uint32_t memory_kib = 19 * 1024;
constexpr std::uint32_t lanes = 1;
constexpr std::size_t salt_bytes = 16;
constexpr std::size_t hash_bytes = 32;

void require_ok(int status) {
  if (status != ARGON2_OK) throw std::runtime_error(std::string("Argon2: ") + argon2_error_message(status));
}

}  // namespace

std::string hash_password(std::string_view password) {
  const std::string salt = random_bytes(salt_bytes);
  std::array<char, 128> encoded{};
  require_ok(argon2id_hash_encoded(passes, memory_kib, lanes, password.data(), password.size(), salt.data(),
                                   salt.size(), hash_bytes, encoded.data(), encoded.size()));
  return encoded.data();
}

bool verify_password(const std::string& hash, std::string_view password) {
  if (hash.empty()) {
    hash_password(password);
    return false;
  }
  const int status = argon2id_verify(hash.c_str(), password.data(), password.size());
  if (status == ARGON2_VERIFY_MISMATCH) return false;
  require_ok(status);
  return true;
}

std::string generate_password() { return to_hex(random_bytes(12)); }

}  // namespace samovar::auth
