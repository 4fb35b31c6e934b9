#include <algorithm>

#include <fmt/format.h>

#include "meta/diff/files.h"
#include "meta/merge/graph_merge.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

using Box = Graph::Box;
using Keys = std::set<std::string>;
using Link = std::pair<std::string, std::string>;

Keys without(const Keys& keys, const Keys& others) {
  Keys rest;
  std::ranges::set_difference(keys, others, std::inserter(rest, rest.end()));
  return rest;
}

std::string listed(const Keys& keys, const Graph& graph) {
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), [&](const std::string& key) { return graph.find(key)->part->name; });
  return fmt::format("to '{}'", fmt::join(names, "', '"));
}

/// Why a step cannot just go with the side that removed it. Empty if it can.
std::string reason_to_keep(const Box& base, const Box& kept, bool is_renamed) {
  if (kept.part->meaning != base.part->meaning) return "changed";
  if (is_renamed) return "renamed";
  const bool has_new_use = !std::ranges::includes(base.sources, kept.sources) ||
                           !std::ranges::includes(base.targets, kept.targets) ||
                           !std::ranges::includes(base.referrers, kept.referrers);
  return has_new_use ? "given a new hop or use" : "";
}

/// A step that stays after all must not be bypassed by the hop that took its place.
void cut_bypasses(const Box& step, const Graph& base, const Graph& remover, Graph::Edits& edits) {
  for (const std::string& source : step.sources) {
    const Box* box = remover.find(source);
    if (box == nullptr) continue;
    for (const std::string& target : step.targets) {
      if (box->targets.contains(target) && !base.find(source)->targets.contains(target))
        edits.cut.emplace(source, target);
    }
  }
}

void settle_removal(const std::string& key, const Graphs& graphs, bool is_renamed, const Arbiter& arbiter,
                    Trio<Graph::Edits>& edits) {
  const Box& base = *graphs.base.find(key);
  const bool is_ours = graphs.ours.find(key) != nullptr;
  const Box* kept = (is_ours ? graphs.ours : graphs.theirs).find(key);
  edits.base.erased.insert(key);
  if (const std::string reason = kept != nullptr ? reason_to_keep(base, *kept, is_renamed) : ""; !reason.empty()) {
    Conflict conflict{site_of_item({}, *kept->part, 0), "", "(removed)", "(removed)"};
    (is_ours ? conflict.ours : conflict.theirs) = reason;
    if (arbiter.takes_theirs(std::move(conflict)) != is_ours) {
      // Gone from the base, it looks like a new step, with new hops.
      return cut_bypasses(base, graphs.base, is_ours ? graphs.theirs : graphs.ours,
                          is_ours ? edits.theirs : edits.ours);
    }
  }
  edits.ours.erased.insert(key);
  edits.theirs.erased.insert(key);
}

/// If each side put its own step into the same hop, keeping both would split the rows between them.
void settle_diversion(const std::string& key, const Graphs& graphs, const Arbiter& arbiter, Trio<Graph::Edits>& edits) {
  const Box& base = *graphs.base.find(key);
  const Keys& ours = graphs.ours.find(key)->targets;
  const Keys& theirs = graphs.theirs.find(key)->targets;
  const Keys only_ours = without(without(ours, base.targets), theirs);
  const Keys only_theirs = without(without(theirs, base.targets), ours);
  if (only_ours.empty() || only_theirs.empty() || without(without(base.targets, ours), theirs).empty()) return;

  const Site site{Subject::hop, base.part->name, fmt::format("Hops from '{}'", base.part->name)};
  const bool takes_theirs = arbiter.takes_theirs(
      {site, listed(base.targets, graphs.base), listed(ours, graphs.ours), listed(theirs, graphs.theirs)});
  for (const std::string& target : takes_theirs ? only_ours : only_theirs) {
    (takes_theirs ? edits.ours : edits.theirs).cut.emplace(key, target);
  }
}

std::set<Link> enabled_hops(const Document& document) {
  std::set<Link> links;
  for (const Hop& hop : document.hops()) {
    if (hop.enabled) links.emplace(name_key(hop.from), name_key(hop.to));
  }
  return links;
}

/// What is left, turned round, when every hop that no loop leads to is taken away.
std::set<Link> fed_by_loops(std::set<Link> links) {
  std::map<std::string, int> incoming;
  for (const auto& [from, to] : links) {
    incoming.try_emplace(from);
    ++incoming[to];
  }
  std::vector<std::string> unfed;
  for (const auto& [key, count] : incoming) {
    if (count == 0) unfed.push_back(key);
  }
  while (!unfed.empty()) {
    const std::string key = std::move(unfed.back());
    unfed.pop_back();
    for (auto link = links.lower_bound({key, ""}); link != links.end() && link->first == key;
         link = links.erase(link)) {
      if (--incoming[link->second] == 0) unfed.push_back(link->second);
    }
  }
  std::set<Link> turned;
  for (const auto& [from, to] : links) turned.emplace(to, from);
  return turned;
}

}  // namespace

Trio<Graph::Edits> agree_on_flow(const Graphs& graphs, const Arbiter& arbiter, const std::set<std::string>& renamed) {
  Trio<Graph::Edits> edits;
  for (const auto& [key, box] : graphs.base.boxes()) {
    if (graphs.ours.find(key) != nullptr && graphs.theirs.find(key) != nullptr) {
      settle_diversion(key, graphs, arbiter, edits);
    } else {
      settle_removal(key, graphs, renamed.contains(key), arbiter, edits);
    }
  }
  return edits;
}

Graph::Edits untie_loops(const Document& merged, const Document& ours, const Document& theirs, const Arbiter& arbiter) {
  if (merged.kind() != Kind::transformation) return {};
  const std::set<Link> looped = fed_by_loops(fed_by_loops(enabled_hops(merged)));
  // For each side, the hops that only the other has.
  const auto strangers_to = [&](const Document& side) {
    std::set<Link> strangers;
    std::ranges::set_difference(looped, enabled_hops(side), std::inserter(strangers, strangers.end()));
    return strangers;
  };
  const std::set<Link> only_theirs = strangers_to(ours);
  const std::set<Link> only_ours = strangers_to(theirs);
  if (only_ours.empty() || only_theirs.empty()) return {};

  const auto shown = [&](const std::set<Link>& links) {
    std::vector<std::string> hops;
    for (const Hop& hop : merged.hops()) {
      if (!links.contains({name_key(hop.from), name_key(hop.to)})) continue;
      hops.push_back(fmt::format("'{}' → '{}'", masked(hop.from), masked(hop.to)));
    }
    return fmt::to_string(fmt::join(hops, ", "));
  };
  const Site site{Subject::hop, "", "Hops that together form a loop"};
  return {.cut =
              arbiter.takes_theirs({site, "(none)", shown(only_ours), shown(only_theirs)}) ? only_ours : only_theirs};
}

}  // namespace samovar::meta
