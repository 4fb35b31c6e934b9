#pragma once

#include <string>
#include <string_view>

#include "engine/network/network.h"

/// Which certificates and SSH host keys are trusted.
namespace samovar::engine {

/// Those of the options' CA file and trust store, as PEM. Either may be PEM, JKS or PKCS #12. Empty if there is
/// neither.
std::string trusted_certificates(const NetworkOptions& options);

/// A host's keys in the options' `known_hosts` files.
class KnownHost {
 public:
  KnownHost(std::string_view host, int port, const NetworkOptions& options);

  /// A file with these keys alone, unhashed and the best first. libcurl asks the server for the type of the first key
  /// that *may* be the host's, which in a hashed file is any.
  const std::string& lines() const { return lines_; }
  /// Why this key, as the server sent it, is refused, and what to do.
  std::string explain_refusal(std::string_view key) const;

 private:
  std::string name_;
  std::string file_;
  std::string lines_;
};

/// On one line.
std::string in_base64(std::string_view bytes);

}  // namespace samovar::engine
