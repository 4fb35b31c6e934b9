#pragma once

#include <array>
#include <vector>

#include "meta/diff/part.h"
#include "meta/diff/sequence.h"

/// Says which part of one version is which part of another.
namespace samovar::meta {

/// The children that belong together, in up to three versions of their parent.
struct Group {
  /// `cells` are repeated values that only their places tell apart.
  enum class Shape { setting, cells, list };

  Shape shape() const;
  /// One that exists.
  const Part& sample() const;
  /// Whether it is a setting that only holds other settings.
  bool is_branch() const;
  bool is_ordered() const { return sample().listing != Part::Listing::unordered; }

  std::array<Parts, 3> versions;
};

/// In the order of the first version.
std::vector<Group> group_children(const Part& first, const Part& second, const Part& third = missing_part());

bool mean_the_same(const Parts& left, const Parts& right);

/// Whether most of their settings are equal, leaving aside those with the tag `ignored`.
bool resemble(const Part& left, const Part& right, std::string_view ignored = "");
/// Whether one of two paired items is an edit of the other, and not something else in its place.
bool is_edit_of(const Part& before, const Part& after);

/// Pairs the items of a list that are equal or have the same key.
Matches pair_by_key(const Parts& before, const Parts& after);
/// The same, and then items that have taken each other's places.
Matches pair_items(const Parts& before, const Parts& after);

}  // namespace samovar::meta
