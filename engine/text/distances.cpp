#include "engine/text/distances.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <utf8proc.h>

namespace samovar::engine {
namespace {

int edit_distance(std::u32string_view left, std::u32string_view right, bool allows_swaps) {
  // The distances to each start of `right`, from the last three starts of `left`.
  std::vector<int> current(right.size() + 1);
  std::vector<int> previous = current;
  std::vector<int> earlier = current;
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t row = 0; row < left.size(); ++row) {
    earlier.swap(previous);
    previous.swap(current);
    current[0] = previous[0] + 1;
    for (std::size_t column = 0; column < right.size(); ++column) {
      const int replacing = previous[column] + static_cast<int>(left[row] != right[column]);
      int best = std::min({replacing, previous[column + 1] + 1, current[column] + 1});
      if (allows_swaps && row > 0 && column > 0 && left[row] == right[column - 1] && left[row - 1] == right[column]) {
        best = std::min(best, earlier[column - 1] + 1);
      }
      current[column + 1] = best;
    }
  }
  return current.back();
}

std::u32string in_lower_case(std::u32string_view text) {
  std::u32string lower(text);
  for (char32_t& character : lower) character = utf8proc_tolower(static_cast<utf8proc_int32_t>(character));
  return lower;
}

double jaro_of(std::size_t matches, int out_of_order, std::u32string_view left, std::u32string_view right) {
  const int swaps = out_of_order / 2;
  const auto count = static_cast<double>(matches);
  return (count / static_cast<double>(left.size()) + count / static_cast<double>(right.size()) +
          (count - swaps) / count) /
         3;
}

}  // namespace

int levenshtein_distance(std::u32string_view left, std::u32string_view right) {
  return edit_distance(left, right, false);
}

int damerau_levenshtein_distance(std::u32string_view left, std::u32string_view right) {
  return edit_distance(left, right, true);
}

int needleman_wunsch_score(std::u32string_view left, std::u32string_view right) {
  return -edit_distance(in_lower_case(left), in_lower_case(right), false);
}

double jaro_similarity(std::u32string_view left, std::u32string_view right) {
  const std::u32string_view shorter = left.size() > right.size() ? right : left;
  const std::u32string_view longer = left.size() > right.size() ? left : right;
  const std::size_t reach = std::max<std::size_t>(longer.size() / 2, 1) - 1;
  std::vector<bool> is_matched(longer.size());
  std::u32string matches;
  for (std::size_t index = 0; index < shorter.size(); ++index) {
    const std::size_t end = std::min(index + reach + 1, longer.size());
    std::size_t other = index - std::min(index, reach);
    while (other < end && (is_matched[other] || longer[other] != shorter[index])) ++other;
    if (other == end) continue;
    is_matched[other] = true;
    matches += shorter[index];
  }
  if (matches.empty()) return 0;

  int out_of_order = 0;
  for (std::size_t other = 0, next = 0; other < longer.size(); ++other) {
    if (is_matched[other] && longer[other] != matches[next++]) ++out_of_order;
  }
  return jaro_of(matches.size(), out_of_order, left, right);
}

double jaro_winkler_similarity(std::u32string_view left, std::u32string_view right) {
  const double jaro = jaro_similarity(left, right);
  if (jaro < 0.7) return jaro;
  const auto common_start = static_cast<double>(std::ranges::mismatch(left, right).in1 - left.begin());
  const double weight = std::min(0.1, 1 / static_cast<double>(std::max(left.size(), right.size())));
  return jaro + weight * common_start * (1 - jaro);
}

double secondstring_jaro_similarity(std::u32string_view left, std::u32string_view right) {
  const std::size_t reach = std::min(left.size(), right.size()) / 2 + 1;
  const auto found_near = [&](std::u32string_view text, std::u32string unused) {
    std::u32string found;
    for (std::size_t index = 0; index < text.size(); ++index) {
      const std::size_t at =
          std::u32string_view(unused).substr(0, index + reach + 1).find(text[index], index - std::min(index, reach));
      if (at != std::u32string_view::npos) found += std::exchange(unused[at], U'\uFFFF');
    }
    return found;
  };
  const std::u32string lefts = found_near(left, std::u32string(right));
  const std::u32string rights = found_near(right, std::u32string(left));
  if (lefts.empty() || lefts.size() != rights.size()) return 0;
  const int out_of_order =
      std::inner_product(lefts.begin(), lefts.end(), rights.begin(), 0, std::plus(), std::not_equal_to());
  return jaro_of(lefts.size(), out_of_order, left, right);
}

double secondstring_jaro_winkler_similarity(std::u32string_view left, std::u32string_view right) {
  const double jaro = secondstring_jaro_similarity(left, right);
  const std::u32string_view start = left.substr(0, 4);
  return jaro + static_cast<double>(std::ranges::mismatch(start, right).in1 - start.begin()) * 0.1 * (1 - jaro);
}

double letter_pair_similarity(std::u32string_view left, std::u32string_view right) {
  const auto pairs_of = [](std::u32string_view text) {
    std::vector<std::u32string_view> pairs;
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
      const std::u32string_view pair = text.substr(at, 2);
      if (pair.find_first_of(U" \t\n\v\f\r") == std::u32string_view::npos) pairs.push_back(pair);
    }
    std::ranges::sort(pairs);
    return pairs;
  };
  const auto lefts = pairs_of(left);
  const auto rights = pairs_of(right);
  if (lefts.empty() && rights.empty()) return left == right ? 1 : 0;
  std::vector<std::u32string_view> common;
  std::ranges::set_intersection(lefts, rights, std::back_inserter(common));
  return 2 * static_cast<double>(common.size()) / static_cast<double>(lefts.size() + rights.size());
}

}  // namespace samovar::engine
