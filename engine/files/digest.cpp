#include "engine/files/digest.h"

#include <fmt/core.h>

#include "engine/modules/module.h"

namespace samovar::engine {

std::string hex_digest(const char* algorithm, ByteSource& bytes) {
  static auto* const with_openssl = module_function<decltype(samovar_digest)>("digests", "samovar_digest");
  std::string digest;
  with_openssl(algorithm, bytes, digest);
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace samovar::engine
