#include "engine/files/digest.h"

#include "engine/modules/module.h"
#include "engine/text/hex.h"

namespace samovar::engine {

std::string digest_of(const char* algorithm, ByteSource& bytes) {
  static auto* const with_openssl = module_function<decltype(samovar_digest)>("digests", "samovar_digest");
  std::string digest;
  with_openssl(algorithm, bytes, digest);
  return digest;
}

std::string hex_digest(const char* algorithm, ByteSource& bytes) { return in_hex(digest_of(algorithm, bytes)); }

}  // namespace samovar::engine
