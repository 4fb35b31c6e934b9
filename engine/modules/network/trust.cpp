#include "engine/modules/network/trust.h"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include <fnmatch.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pkcs12.h>
#include <openssl/sha.h>

#include "engine/files/whole_file.h"
#include "engine/text/base64.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* unsigned_room(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

/// Takes the big-endian numbers and counted texts that both JKS and SSH are made of.
struct Fields {
  std::string_view take(std::size_t size) {
    if (size > rest.size()) throw UserError("it is cut short");
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }
  std::size_t number(std::size_t size) {
    std::size_t value = 0;
    for (const unsigned char byte : take(size)) value = value << 8 | byte;
    return value;
  }
  std::string_view counted(std::size_t count_size) { return take(number(count_size)); }

  std::string_view rest;
};

std::string as_pem(std::string_view certificate) {
  constexpr std::size_t line_bytes = 48;
  std::string pem = "-----BEGIN CERTIFICATE-----\n";
  for (std::size_t at = 0; at < certificate.size(); at += line_bytes) {
    pem += in_base64(certificate.substr(at, line_bytes)) + "\n";
  }
  return pem + "-----END CERTIFICATE-----\n";
}

/// Certificates stand in the clear in such a store. As in Java, the first of a private key's chain is trusted too.
std::string certificates_in_jks(Fields store) {
  constexpr std::size_t private_key = 1;
  store.take(4);
  const bool names_formats = store.number(4) > 1;
  std::string pem;
  for (std::size_t entries = store.number(4); entries > 0; --entries) {
    const bool is_key = store.number(4) == private_key;
    store.counted(2);
    store.take(8);
    if (is_key) store.counted(4);
    for (std::size_t at = 0, chain = is_key ? store.number(4) : 1; at < chain; ++at) {
      if (names_formats) store.counted(2);
      if (const std::string_view certificate = store.counted(4); at == 0) pem += as_pem(certificate);
    }
  }
  return pem;
}

std::string certificates_in_pkcs12(std::string_view bytes, const std::string& password) {
  const unsigned char* start = unsigned_bytes(bytes);
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> store(d2i_PKCS12(nullptr, &start, std::ssize(bytes)),
                                                              PKCS12_free);
  STACK_OF(X509)* certificates = nullptr;
  const bool is_open = store && PKCS12_parse(store.get(), password.c_str(), nullptr, nullptr, &certificates) == 1;
  ERR_clear_error();
  if (!store) throw UserError("it is not PEM, JKS or PKCS #12");
  if (!is_open)
    throw UserError("its password is wrong, or its cipher is out of date; export it with `keytool -list -rfc`");
  std::string pem;
  while (X509* certificate = sk_X509_shift(certificates)) {
    std::string encoded(std::max(i2d_X509(certificate, nullptr), 0), '\0');
    unsigned char* room = unsigned_room(encoded);
    i2d_X509(certificate, &room);
    X509_free(certificate);
    pem += as_pem(encoded);
  }
  sk_X509_free(certificates);
  return pem;
}

std::string certificates_in(const Location& file, const NetworkOptions& options) try {
  const std::string bytes = options.read(file);
  if (bytes.find("-----BEGIN CERTIFICATE-----") != std::string::npos) return bytes + "\n";
  std::string pem = bytes.starts_with("\xFE\xED\xFE\xED") ? certificates_in_jks({bytes})
                                                          : certificates_in_pkcs12(bytes, options.trust_store_password);
  if (pem.empty()) throw UserError("it holds none");
  return pem;
} catch (const UserError& error) {
  throw UserError("cannot read the certificates in {}: {}", file.shown(), error.what());
}

/// `patterns` is the first word of a line of `known_hosts`.
bool names_host(std::string_view patterns, const std::string& name) {
  if (const auto hashed = meta::split(patterns, '|'); hashed.size() == 4 && hashed[1] == "1") {
    const std::string salt = from_base64(hashed[2]);
    std::string digest(SHA_DIGEST_LENGTH, '\0');
    HMAC(EVP_sha1(), salt.data(), static_cast<int>(salt.size()), unsigned_bytes(name), name.size(),
         unsigned_room(digest), nullptr);
    return in_base64(digest) == hashed[3];
  }
  bool is_named = false;
  for (const std::string_view pattern : meta::split(patterns, ',')) {
    const bool excludes = pattern.starts_with('!');
    std::string glob;
    for (const char letter : pattern.substr(excludes ? 1 : 0)) glob += letter == '[' ? "\\[" : std::string(1, letter);
    if (fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) != 0) continue;
    if (excludes) return false;
    is_named = true;
  }
  return is_named;
}

}  // namespace

std::string in_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(unsigned_room(text), unsigned_bytes(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::string trusted_certificates(const NetworkOptions& options) {
  std::string pem;
  for (const std::optional<Location>& file : {options.ca_file, options.trust_store}) {
    if (file) pem += certificates_in(*file, options);
  }
  return pem;
}

KnownHost::KnownHost(std::string_view host, int port, const NetworkOptions& options)
    : name_(port == 22 ? std::string(host) : fmt::format("[{}]:{}", host, port)),
      file_(options.known_hosts.empty() ? "known_hosts" : options.known_hosts.front().shown()) {
  const std::string folded_name = meta::name_key(name_);
  std::set<std::pair<std::string, std::string>> keys;
  std::set<std::string> revoked;
  for (const Location& file : options.known_hosts) {
    const std::string text = read_whole_file(file, options.repository).value_or("");
    for (const std::string_view line : meta::split(text, '\n')) {
      std::istringstream words(std::string(line.substr(line.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
      std::string marker;
      std::string patterns;
      std::string type;
      std::string key;
      if (meta::trimmed(line).starts_with('@')) words >> marker;
      if (!(words >> patterns >> type >> key) || patterns.starts_with('#') || !names_host(patterns, folded_name))
        continue;
      if (marker.empty()) keys.emplace(type, key);
      if (marker == "@revoked") revoked.insert(key);
    }
  }
  for (const std::string_view wanted :
       {"ssh-ed25519", "ecdsa-sha2-nistp521", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp256", "ssh-rsa", "ssh-dss"}) {
    for (const auto& [type, key] : keys) {
      if (type == wanted && !revoked.contains(key)) lines_ += fmt::format("{} {} {}\n", name_, type, key);
    }
  }
}

std::string KnownHost::explain_refusal(std::string_view key) const {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(unsigned_bytes(key), key.size(), unsigned_room(digest));
  std::string fingerprint = in_base64(digest);
  std::erase(fingerprint, '=');
  return fmt::format(
      "{}. If the server's owner confirms the fingerprint SHA256:{}, add this line to {}: {} {} {}",
      lines_.empty() ? "its host key is not known" : "its host key has CHANGED, so someone may be listening in",
      fingerprint, file_, name_, Fields{key}.counted(4), in_base64(key));
}

}  // namespace samovar::engine
