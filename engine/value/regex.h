#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace samovar::engine {

/// A regular expression in Java's syntax, run by PCRE2. Immutable, cheap to copy and thread-safe.
/// Matching throws UserError if it would take too long.
class Regex {
 public:
  enum class Extent { whole_text, any_part };
  /// The match, and then each of its groups. One that took no part has a null `data()`.
  using Groups = std::vector<std::string_view>;

  /// Throws UserError if the pattern is malformed.
  explicit Regex(std::string_view pattern, Extent extent = Extent::whole_text);
  /// The pattern that matches just this text.
  static std::string quoted(std::string_view text);

  std::size_t group_count() const;

  bool matches(std::string_view text) const;
  /// Finds the first match.
  bool find(std::string_view text, Groups& groups) const;
  /// Finds the match after the one in `groups`, in the same text.
  bool find_next(std::string_view text, Groups& groups) const;

  /// Appends `replacement`, in which `$1` and `${name}` stand for groups and a backslash escapes what follows.
  /// Throws UserError if it is malformed.
  void append_replacement(std::string_view replacement, const Groups& groups, std::string& out) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace samovar::engine
