#pragma once

#include <set>
#include <string>
#include <string_view>

namespace samovar::meta {

/// Keeps passwords out of a log.
class PasswordMask {
 public:
  /// Passes over a very short one: to mask it would only garble the log, and give it away.
  void add(std::string_view password);
  /// With `***` for each stretch that passwords cover, even if they hold or overlap each other.
  std::string apply(std::string_view text) const;

 private:
  std::set<std::string> passwords_;
};

}  // namespace samovar::meta
