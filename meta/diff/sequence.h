#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace samovar::meta {

/// Gives equal texts the same number, and the empty text 0, so that comparing them again costs nothing.
class Numbering {
 public:
  int operator()(std::string text) {
    if (text.empty()) return 0;
    return numbers_.try_emplace(std::move(text), static_cast<int>(numbers_.size()) + 1).first->second;
  }

 private:
  std::unordered_map<std::string, int> numbers_;
};

constexpr std::size_t unmatched = static_cast<std::size_t>(-1);

/// For each item of one list, the index of its partner in another, or `unmatched`.
using Matches = std::vector<std::size_t>;

/// A long common subsequence. To keep the time near linear, a stretch that has over a thousand differences and no
/// unique item in common is left unmatched.
Matches match_in_order(std::span<const int> before, std::span<const int> after);

}  // namespace samovar::meta
