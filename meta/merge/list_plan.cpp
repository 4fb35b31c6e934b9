#include "meta/merge/list_plan.h"

#include <algorithm>
#include <map>

#include "meta/diff/pairing.h"

namespace samovar::meta {
namespace {

/// For each item of a side, its index in the base.
ListPlan::Order origins_of(const Parts& base, const Parts& side) {
  ListPlan::Order origins(side.size(), unmatched);
  const Matches matches = pair_items(base, side);
  for (std::size_t index = 0; index < matches.size(); ++index) {
    if (matches[index] != unmatched) origins[matches[index]] = index;
  }
  return origins;
}

struct Additions {
  Additions(const Parts& side, const ListPlan::Order& origins) {
    for (std::size_t index = 0; index < side.size(); ++index) {
      if (origins[index] != unmatched) continue;
      parts.push_back(side[index]);
      places.push_back(index);
    }
  }

  Parts parts;
  std::vector<std::size_t> places;
};

}  // namespace

ListPlan::ListPlan(const Parts& base, const Parts& ours, const Parts& theirs)
    : items(base.size()), our_order(origins_of(base, ours)), their_order(origins_of(base, theirs)) {
  const Additions our_additions(ours, our_order);
  const Additions their_additions(theirs, their_order);
  const Matches twins = pair_by_key(our_additions.parts, their_additions.parts);
  for (std::size_t index = 0; index < twins.size(); ++index) {
    our_order[our_additions.places[index]] = items.size();
    if (twins[index] != unmatched) their_order[their_additions.places[twins[index]]] = items.size();
    items.emplace_back();
  }
  for (std::size_t& item : their_order) {
    if (item != unmatched) continue;
    item = items.size();
    items.emplace_back();
  }
  for (std::size_t index = 0; index < base.size(); ++index) items[index].base = base[index];
  for (std::size_t index = 0; index < ours.size(); ++index) items[our_order[index]].ours = ours[index];
  for (std::size_t index = 0; index < theirs.size(); ++index) items[their_order[index]].theirs = theirs[index];
}

ListPlan::Order ListPlan::survivors(const Order& order) const {
  Order found;
  std::ranges::copy_if(order, std::back_inserter(found),
                       [&](std::size_t item) { return items[item].base->exists() && items[item].is_shared(); });
  return found;
}

ListPlan::Order ListPlan::merged_order(bool theirs_leads) const {
  // The items that only one side has, by the shared item that they follow.
  const auto runs_of = [&](const Order& order) {
    std::map<std::size_t, Order> runs;
    for (std::size_t anchor = unmatched; const std::size_t item : order) {
      if (items[item].is_shared()) {
        anchor = item;
      } else if (items[item].is_kept) {
        runs[anchor].push_back(item);
      }
    }
    return runs;
  };
  auto our_runs = runs_of(our_order);
  auto their_runs = runs_of(their_order);

  Order merged;
  const auto add_runs = [&](std::size_t anchor) {
    const Order* first = &our_runs[anchor];
    const Order* second = &their_runs[anchor];
    // By name, so that it makes no difference who merges.
    if (!first->empty() && !second->empty() &&
        names_of({items[second->front()].theirs}) < names_of({items[first->front()].ours})) {
      std::swap(first, second);
    }
    merged.insert(merged.end(), first->begin(), first->end());
    merged.insert(merged.end(), second->begin(), second->end());
  };
  add_runs(unmatched);
  for (const std::size_t item : theirs_leads ? their_order : our_order) {
    if (!items[item].is_shared()) continue;
    merged.push_back(item);
    add_runs(item);
  }
  return merged;
}

}  // namespace samovar::meta
