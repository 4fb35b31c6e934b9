#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace samovar::auth {

/// Slows down the guessing of passwords. After 5 failures for one user from one address, or 50 in 15 minutes for any
/// users from one address, the next try must wait a second, and each further failure doubles that, up to 5 minutes. A
/// user's failures are forgotten after 15 quiet minutes. Nobody can lock a user out from another address. Thread-safe.
class LoginThrottle {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// Zero if a password may be tried now.
  std::chrono::seconds wait(std::string_view user, std::string_view address, Time now) const;
  void failed(std::string_view user, std::string_view address, Time now);
  void succeeded(std::string_view user, std::string_view address);

 private:
  struct Failures {
    int count = 0;
    Time forget_at;
    Time blocked_until;
  };

  Failures& count(const std::string& key, int allowed, Time now);

  mutable std::mutex mutex_;
  std::map<std::string, Failures, std::less<>> failures_;
  Time next_sweep_;
};

}  // namespace samovar::auth
