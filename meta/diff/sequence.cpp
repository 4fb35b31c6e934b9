#include "meta/diff/sequence.h"

#include <algorithm>
#include <utility>

namespace samovar::meta {
namespace {

constexpr std::size_t max_differences = 1024;

using Items = std::span<const int>;
using Pair = std::pair<std::size_t, std::size_t>;

/// The longest run of pairs whose second halves rise, as their first halves do.
std::vector<Pair> longest_rising(const std::vector<Pair>& pairs) {
  std::vector<std::size_t> tails;
  std::vector<std::size_t> previous(pairs.size(), unmatched);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto place =
        std::ranges::lower_bound(tails, pairs[index].second, {}, [&](std::size_t tail) { return pairs[tail].second; });
    if (place != tails.begin()) previous[index] = *(place - 1);
    if (place == tails.end()) {
      tails.push_back(index);
    } else {
      *place = index;
    }
  }
  std::vector<Pair> run;
  for (std::size_t at = tails.empty() ? unmatched : tails.back(); at != unmatched; at = previous[at]) {
    run.push_back(pairs[at]);
  }
  std::ranges::reverse(run);
  return run;
}

std::unordered_map<int, std::size_t> places_if_unique(Items items) {
  std::unordered_map<int, std::size_t> places;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (const auto [place, added] = places.try_emplace(items[index], index); !added) place->second = unmatched;
  }
  return places;
}

/// Its methods take stretches of the two lists.
class Matcher {
 public:
  Matcher(Items before, Items after) : before_(before), after_(after), matches_(before.size(), unmatched) {}

  /// Items that stand once in each list cut them into short stretches.
  Matches run() && {
    Items left = before_;
    Items right = after_;
    match_ends(left, right);
    const auto in_left = places_if_unique(left);
    const auto in_right = places_if_unique(right);
    std::vector<Pair> anchors;
    for (std::size_t index = 0; index < left.size(); ++index) {
      const auto found = in_right.find(left[index]);
      if (in_left.at(left[index]) != unmatched && found != in_right.end() && found->second != unmatched) {
        anchors.emplace_back(index, found->second);
      }
    }
    Pair done;
    for (const auto& [x, y] : longest_rising(anchors)) {
      match_closely(left.subspan(done.first, x - done.first), right.subspan(done.second, y - done.second));
      match(left[x], right[y]);
      done = {x + 1, y + 1};
    }
    match_closely(left.subspan(done.first), right.subspan(done.second));
    return std::move(matches_);
  }

 private:
  void match(const int& left, const int& right) { matches_[&left - before_.data()] = &right - after_.data(); }

  void match_ends(Items& left, Items& right) {
    while (!left.empty() && !right.empty() && left.front() == right.front()) {
      match(left.front(), right.front());
      left = left.subspan(1);
      right = right.subspan(1);
    }
    while (!left.empty() && !right.empty() && left.back() == right.back()) {
      match(left.back(), right.back());
      left = left.first(left.size() - 1);
      right = right.first(right.size() - 1);
    }
  }

  /// Myers's algorithm. reach[d][i] is how far into `left` one gets with d differences, of which i are removals.
  void match_closely(Items left, Items right) {
    match_ends(left, right);
    if (left.empty() || right.empty()) return;
    std::vector<std::vector<std::size_t>> reach;
    const auto inserts = [&](std::size_t d, std::size_t i) {
      return i == 0 || (i != d && reach[d - 1][i - 1] < reach[d - 1][i]);
    };
    const auto start = [&](std::size_t d, std::size_t i) -> std::size_t {
      if (d == 0) return 0;
      return inserts(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
    };
    const auto walk_back = [&](std::size_t d, std::size_t i) {
      for (;; --d) {
        for (std::size_t x = start(d, i); x < reach[d][i]; ++x) match(left[x], right[x + d - 2 * i]);
        if (d == 0) return;
        if (!inserts(d, i)) --i;
      }
    };
    for (std::size_t d = 0; d <= max_differences; ++d) {
      reach.emplace_back(d + 1);
      for (std::size_t i = 0; i <= d; ++i) {
        std::size_t x = start(d, i);
        std::size_t y = x + d - 2 * i;
        for (; x < left.size() && y < right.size() && left[x] == right[y]; ++y) ++x;
        reach[d][i] = x;
        if (x >= left.size() && y >= right.size()) return walk_back(d, i);
      }
    }
  }

  Items before_;
  Items after_;
  Matches matches_;
};

}  // namespace

Matches match_in_order(std::span<const int> before, std::span<const int> after) { return Matcher(before, after).run(); }

}  // namespace samovar::meta
