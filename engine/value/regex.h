#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace samovar::engine {

/// A regular expression in Java's syntax, run by PCRE2. Immutable, cheap to copy and thread-safe.
class Regex {
 public:
  /// Throws UserError if the pattern is malformed.
  explicit Regex(std::string_view pattern);

  /// Whether the whole of `text` matches. Throws UserError if finding out would take too long.
  bool matches(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace samovar::engine
