#include <array>
#include <stdexcept>

#include <openssl/evp.h>

#include "engine/files/digest.h"

namespace samovar::engine {

void samovar_digest(const char* algorithm, ByteSource& bytes, std::string& digest) {
  const auto check = [&](int status) {
    if (status != 1) throw std::runtime_error(std::string("OpenSSL cannot compute ") + algorithm);
  };
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  check(EVP_DigestInit(context.get(), EVP_get_digestbyname(algorithm)));
  std::array<char, 1 << 16> block;
  while (const std::size_t size = bytes.read(block.data(), block.size())) {
    check(EVP_DigestUpdate(context.get(), block.data(), size));
  }
  digest.resize(EVP_MD_CTX_get_size(context.get()));
  check(EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr));
}

}  // namespace samovar::engine
