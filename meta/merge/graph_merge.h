#pragma once

#include <set>
#include <string>

#include "meta/diff/graph.h"
#include "meta/merge/merge.h"

/// What a merge must decide about steps and hops as a whole. Each decision is made by editing the three versions until
/// they agree on it, so that merging them setting by setting cannot leave a hop without its step.
namespace samovar::meta {

template <typename Each>
struct Trio {
  Each base;
  Each ours;
  Each theirs;
};

using Graphs = Trio<const Graph&>;

/// Gives each step one name in all three, and different steps different names. `renamed` gets the keys of the new
/// names.
Trio<Graph::Edits> agree_on_names(const Graphs& graphs, const Arbiter& arbiter, std::set<std::string>& renamed);

/// Settles the steps that one side removed, and the hops that both sides led elsewhere. The names must agree.
Trio<Graph::Edits> agree_on_flow(const Graphs& graphs, const Arbiter& arbiter, const std::set<std::string>& renamed);

/// The hops to cut from a merged transformation in which those of both sides form a loop.
Graph::Edits untie_loops(const Document& merged, const Document& ours, const Document& theirs, const Arbiter& arbiter);

}  // namespace samovar::meta
