#include "auth/sealing_key.h"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "auth/digest.h"

namespace samovar::auth {
namespace {

constexpr std::size_t key_bytes = 32;
constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t tag_bytes = 16;

const unsigned char* raw(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }

/// One pass of AES-256-GCM, in either direction.
class Cipher {
 public:
  Cipher(bool sealing, std::string_view key, std::string_view nonce, std::string_view context) {
    require(state_ && EVP_CipherInit(state_.get(), EVP_aes_256_gcm(), raw(key), raw(nonce), sealing ? 1 : 0) == 1);
    update(nullptr, context);
  }

  std::string transform(std::string_view input) {
    std::string output(input.size(), '\0');
    update(reinterpret_cast<unsigned char*>(output.data()), input);
    return output;
  }

  std::string take_tag() {
    std::string tag(tag_bytes, '\0');
    require(finish() && EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_GCM_GET_TAG, tag_bytes, tag.data()) == 1);
    return tag;
  }

  bool matches_tag(std::string tag) {
    return EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_GCM_SET_TAG, tag_bytes, tag.data()) == 1 && finish();
  }

 private:
  static void require(bool done) {
    if (!done) throw std::runtime_error("OpenSSL cannot run AES-256-GCM");
  }

  void update(unsigned char* output, std::string_view input) {
    int size = 0;
    require(input.empty() ||
            EVP_CipherUpdate(state_.get(), output, &size, raw(input), static_cast<int>(input.size())) == 1);
  }

  bool finish() {
    unsigned char nothing = 0;
    int size = 0;
    return EVP_CipherFinal_ex(state_.get(), &nothing, &size) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> state_{EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free};
};

bool sync_folder_of(const std::string& file) {
  const int folder = ::open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = folder >= 0 && fsync(folder) == 0;
  close(folder);
  return synced;
}

/// The file appears whole or not at all. `publish` is link(), which leaves another alone, or rename().
void write_durably(const std::string& file, std::string_view text, int (*publish)(const char*, const char*)) {
  std::string draft = file + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  const bool done = descriptor >= 0 && write(descriptor, text.data(), text.size()) == std::ssize(text) &&
                    fsync(descriptor) == 0 && (publish(draft.c_str(), file.c_str()) == 0 || errno == EEXIST) &&
                    sync_folder_of(file);
  const int cause = errno;
  if (descriptor >= 0) {
    close(descriptor);
    unlink(draft.c_str());
  }
  if (!done) throw std::system_error(cause, std::generic_category(), "cannot write the key to " + file);
}

}  // namespace

SealingKey::SealingKey(std::string bytes)
    : bytes_(std::move(bytes)), fingerprint_(to_hex(sha256("samovar key " + bytes_).substr(0, 8))) {}

SealingKey SealingKey::generate() { return SealingKey(random_bytes(key_bytes)); }

std::optional<SealingKey> SealingKey::read(const std::string& file) {
  std::ifstream stream(file);
  if (!stream && errno == ENOENT) return std::nullopt;
  if (!stream) throw std::system_error(errno, std::generic_category(), "cannot read the key in " + file);
  std::string hex;
  stream.width(2 * key_bytes + 1);
  stream >> hex;
  std::string bytes(key_bytes, '\0');
  std::size_t size = 0;
  if (OPENSSL_hexstr2buf_ex(reinterpret_cast<unsigned char*>(bytes.data()), key_bytes, &size, hex.c_str(), '\0') != 1 ||
      size != key_bytes) {
    throw std::runtime_error(file + " is not a key: it must hold 64 hexadecimal digits, and no byte order mark");
  }
  return SealingKey(std::move(bytes));
}

SealingKey SealingKey::read_or_create(const std::string& file) {
  if (std::optional<SealingKey> key = read(file)) return *key;
  write_durably(file, to_hex(generate().bytes_) + "\n", &link);
  return read(file).value();
}

void SealingKey::write(const std::string& file) const { write_durably(file, to_hex(bytes_) + "\n", &std::rename); }

std::string SealingKey::seal(std::string_view plain, std::string_view context) const {
  std::string sealed = random_bytes(nonce_bytes);
  Cipher cipher(true, bytes_, sealed, context);
  sealed += cipher.transform(plain);
  return sealed += cipher.take_tag();
}

std::optional<std::string> SealingKey::open(std::string_view sealed, std::string_view context) const {
  if (sealed.size() < nonce_bytes + tag_bytes) return std::nullopt;
  Cipher cipher(false, bytes_, sealed.substr(0, nonce_bytes), context);
  std::string plain = cipher.transform(sealed.substr(nonce_bytes, sealed.size() - nonce_bytes - tag_bytes));
  if (!cipher.matches_tag(std::string(sealed.substr(sealed.size() - tag_bytes)))) return std::nullopt;
  return plain;
}

}  // namespace samovar::auth
