#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "repo-server/api/router.h"

namespace samovar::carte {

constexpr std::string_view prefix = "/kettle/";

/// Carte's protocol, on the same runs and rights as the API. docs/carte.md lists its services. Thread-safe.
class Carte {
 public:
  /// Both must outlast it. Once `is_stopping`, no request goes on waiting for a run.
  Carte(const api::Services& services, const std::atomic<bool>& is_stopping);

  /// Turns any failure into a reply.
  void answer(api::Exchange& exchange);

 private:
  struct Login {
    std::string digest;
    std::string token;
  };

  store::Caller log_in(const std::string& user, const std::string& password, const std::string& address);
  void serve(api::Exchange& exchange);

  const api::Services& services_;
  const std::atomic<bool>& is_stopping_;
  std::string salt_;
  std::mutex mutex_;
  /// By user and address. Clients send the password with each poll, and a hash takes a twentieth of a second.
  std::map<std::pair<std::string, std::string>, Login> logins_;
};

}  // namespace samovar::carte
