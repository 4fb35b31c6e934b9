#include "auth/throttle.h"

#include <algorithm>

#include "auth/digest.h"

namespace samovar::auth {
namespace {

using namespace std::chrono_literals;

constexpr int allowed_per_user = 5;
constexpr int allowed_per_address = 50;
constexpr std::chrono::seconds longest_wait = 5min;
constexpr std::chrono::seconds memory = 15min;

/// Of one size, however long a name the client sent.
std::string key_of(std::string_view user, std::string_view address) { return sha256(user).append(address); }

}  // namespace

std::chrono::seconds LoginThrottle::wait(std::string_view user, std::string_view address, Time now) const {
  const std::lock_guard lock(mutex_);
  Time until = now;
  for (const std::string& key : {key_of(user, address), std::string(address)}) {
    if (const auto found = failures_.find(key); found != failures_.end()) {
      until = std::max(until, found->second.blocked_until);
    }
  }
  return std::chrono::ceil<std::chrono::seconds>(until - now);
}

void LoginThrottle::failed(std::string_view user, std::string_view address, Time now) {
  const std::lock_guard lock(mutex_);
  if (now >= next_sweep_) {
    std::erase_if(failures_, [&](const auto& entry) { return now > entry.second.forget_at; });
    next_sweep_ = now + 1min;
  }
  count(key_of(user, address), allowed_per_user, now).forget_at = now + memory;
  // These are forgotten even while they go on, or one cron line with an old password would shut out its whole host.
  count(std::string(address), allowed_per_address, now);
}

void LoginThrottle::succeeded(std::string_view user, std::string_view address) {
  const std::lock_guard lock(mutex_);
  failures_.erase(key_of(user, address));
}

LoginThrottle::Failures& LoginThrottle::count(const std::string& key, int allowed, Time now) {
  Failures& failures = failures_[key];
  if (failures.count == 0) failures.forget_at = now + memory;
  if (const int excess = ++failures.count - allowed; excess >= 0) {
    failures.blocked_until = now + std::min(longest_wait, std::chrono::seconds(1 << std::min(excess, 20)));
  }
  return failures;
}

}  // namespace samovar::auth
