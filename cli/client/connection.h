#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "meta/error.h"

namespace Poco::Net {
class HTTPClientSession;
}

namespace samovar::cli {

/// No answer, or only part of one. The same request may work later.
class Unreachable : public UserError {
 public:
  using UserError::UserError;
};

/// HTTP to one server, kept alive between requests. Over TLS, the certificate's chain and name are always verified.
/// Failures are UserErrors that name the server. Not thread-safe.
class Connection {
 public:
  struct Request {
    std::string method = "GET";
    std::string target;  ///< Below the server's URL, and percent-encoded.
    std::string token;
    std::string json;
    /// Instead of `json`: writes a record stream, again for each attempt.
    std::function<void(std::ostream&)> write_records;
    /// Whether it does no harm if the server acts on it twice.
    bool repeatable = true;
  };

  struct Reply {
    /// Throws UserError if the body was cut short.
    std::string read_all() const;

    int status = 0;
    std::string path;  ///< Samovar-Path, decoded.
    std::optional<std::size_t> length;
    std::istream* body = nullptr;  ///< Valid until the next request.
  };

  /// With an empty `ca_file`, trusts the system's authorities.
  Connection(const std::string& url, const std::string& ca_file);
  ~Connection();

  Reply send(const Request& request);

  /// Whether a password sent here would cross a network in clear.
  bool is_exposed() const { return is_exposed_; }

 private:
  Reply attempt(const Request& request);

  std::string url_;
  std::string prefix_;
  bool is_exposed_ = false;
  std::unique_ptr<Poco::Net::HTTPClientSession> session_;
  std::istream* last_body_ = nullptr;
};

}  // namespace samovar::cli
