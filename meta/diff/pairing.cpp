#include "meta/diff/pairing.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

namespace samovar::meta {
namespace {

template <typename Test>
bool any_part(const Group& group, const Test& test) {
  return std::ranges::any_of(group.versions, [&](const Parts& parts) {
    return std::ranges::any_of(parts, [&](const Part* part) { return test(*part); });
  });
}

std::vector<int> meanings_of(const Parts& parts) {
  std::vector<int> meanings(parts.size());
  std::ranges::transform(parts, meanings.begin(), &Part::meaning);
  return meanings;
}

class Pairing {
 public:
  Pairing(const Parts& before, const Parts& after)
      : before_(before), after_(after), matches_(before.size(), unmatched), taken_(after.size()) {}

  void by_sequence() {
    const Matches found = match_in_order(meanings_of(before_), meanings_of(after_));
    for (std::size_t index = 0; index < found.size(); ++index) {
      if (found[index] != unmatched) pair(index, found[index]);
    }
  }

  void by_key() {
    by([](const Part& part) { return std::to_string(part.with_layout); });
    by([](const Part& part) { return std::to_string(part.meaning); });
    by([](const Part& part) { return part.key; });
  }

  /// A note that was rewritten is where it was, or else is the only one left.
  void notes_by_place() {
    by([](const Part& note) { return fmt::format("{},{}", note.child("xloc").value, note.child("yloc").value); });
    if (std::ranges::count(matches_, unmatched) == 1 && std::ranges::count(taken_, 0) == 1) {
      by([](const Part& note) { return note.tag; });
    }
  }

  /// Goes through the runs of unpaired items that follow the same neighbour in both lists.
  void by_place() {
    for (std::size_t left = 0; left < before_.size(); ++left) {
      if (matches_[left] != unmatched) continue;
      const std::size_t right = left == 0 ? 0 : matches_[left - 1] + 1;
      std::size_t left_end = left;
      while (left_end < before_.size() && matches_[left_end] == unmatched) ++left_end;
      std::size_t right_end = right;
      while (right_end < after_.size() && taken_[right_end] == 0) ++right_end;
      pair_runs({left, left_end}, {right, right_end});
      left = left_end;
    }
  }

  Matches take() { return std::move(matches_); }

 private:
  void pair(std::size_t left, std::size_t right) {
    matches_[left] = right;
    taken_[right] = 1;
  }

  /// Pairs what is left by a sign, first with first. An empty sign pairs nothing.
  void by(std::string (*sign_of)(const Part&)) {
    std::multimap<std::string, std::size_t> waiting;
    for (std::size_t index = 0; index < after_.size(); ++index) {
      if (taken_[index] == 0) waiting.emplace(sign_of(*after_[index]), index);
    }
    for (std::size_t index = 0; index < before_.size(); ++index) {
      if (matches_[index] != unmatched) continue;
      const std::string sign = sign_of(*before_[index]);
      const auto found = waiting.lower_bound(sign);
      if (sign.empty() || found == waiting.end() || found->first != sign) continue;
      pair(index, found->second);
      waiting.erase(found);
    }
  }

  /// The longer run loses items that resemble nothing, until the two are as long as each other.
  void pair_runs(Span left, Span right) {
    while (left.begin < left.end && right.begin < right.end) {
      const std::size_t left_size = left.end - left.begin;
      const std::size_t right_size = right.end - right.begin;
      if (left_size == right_size || resemble(*before_[left.begin], *after_[right.begin])) {
        pair(left.begin++, right.begin++);
      } else {
        ++(left_size > right_size ? left : right).begin;
      }
    }
  }

  const Parts& before_;
  const Parts& after_;
  Matches matches_;
  std::vector<char> taken_;
};

}  // namespace

Group::Shape Group::shape() const {
  if (any_part(*this, [](const Part& part) { return part.listing != Part::Listing::single; })) return Shape::list;
  if (std::ranges::all_of(versions, [](const Parts& parts) { return parts.size() <= 1; })) return Shape::setting;
  return any_part(*this, [](const Part& part) { return !part.children.empty(); }) ? Shape::list : Shape::cells;
}

const Part& Group::sample() const {
  return *std::ranges::find_if_not(versions, [](const Parts& parts) { return parts.empty(); })->front();
}

bool Group::is_branch() const {
  return any_part(*this, [](const Part& part) { return !part.children.empty(); }) &&
         !any_part(*this, [](const Part& part) { return part.is_whole || !part.value.empty(); });
}

std::vector<Group> group_children(const Part& first, const Part& second, const Part& third) {
  std::vector<Group> groups;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t version = 0; const Part* parent : {&first, &second, &third}) {
    for (const Part& child : parent->children) {
      const auto [place, added] = places.try_emplace(child.group, groups.size());
      if (added) groups.emplace_back();
      groups[place->second].versions[version].push_back(&child);
    }
    ++version;
  }
  return groups;
}

bool mean_the_same(const Parts& left, const Parts& right) {
  for (std::size_t index = 0; index < std::max(left.size(), right.size()); ++index) {
    if (part_at(left, index).meaning != part_at(right, index).meaning) return false;
  }
  return true;
}

bool resemble(const Part& left, const Part& right, std::string_view ignored) {
  std::size_t equal = 0;
  std::size_t different = 0;
  for (const Group& group : group_children(left, right)) {
    if (group.sample().is_layout || group.sample().tag == ignored) continue;
    for (std::size_t index = 0; index < std::max(group.versions[0].size(), group.versions[1].size()); ++index) {
      const int meaning = part_at(group.versions[0], index).meaning;
      if (meaning != part_at(group.versions[1], index).meaning) {
        ++different;
      } else if (meaning != 0) {
        ++equal;
      }
    }
  }
  return different <= std::max<std::size_t>(equal, 1);
}

bool is_edit_of(const Part& before, const Part& after) {
  if (before.is_node()) return before.child("type").value == after.child("type").value;
  return before.subject || (!before.key.empty() && before.key == after.key) || resemble(before, after);
}

Matches pair_by_key(const Parts& before, const Parts& after) {
  Pairing pairing(before, after);
  pairing.by_key();
  return pairing.take();
}

Matches pair_items(const Parts& before, const Parts& after) {
  const Part& sample = part_at(before, 0);
  const bool goes_by_place = !sample.subject && sample.listing != Part::Listing::unordered;
  Pairing pairing(before, after);
  if (goes_by_place) pairing.by_sequence();
  pairing.by_key();
  if (goes_by_place) pairing.by_place();
  if (sample.subject == Subject::note) pairing.notes_by_place();
  return pairing.take();
}

}  // namespace samovar::meta
