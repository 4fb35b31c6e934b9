#pragma once

#include <functional>
#include <vector>

#include "meta/diff/part.h"

namespace samovar::meta {

/// The items of three versions of a list, each with its counterparts.
struct ListPlan {
  /// A version that lacks the item has a missing part.
  struct Item {
    bool is_shared() const { return ours->exists() && theirs->exists(); }

    const Part* base = &missing_part();
    const Part* ours = &missing_part();
    const Part* theirs = &missing_part();
    bool is_kept = false;  ///< For the caller to decide.
  };

  using Order = std::vector<std::size_t>;

  ListPlan(const Parts& base, const Parts& ours, const Parts& theirs);

  /// The items of the base that both sides still have, in that order.
  Order survivors(const Order& order) const;
  /// The items that are kept, in the order of the side that leads, each new one after the item that it followed.
  Order merged_order(bool theirs_leads) const;

  std::vector<Item> items;  ///< Those of the base first, in its order.
  Order our_order;
  Order their_order;
};

}  // namespace samovar::meta
