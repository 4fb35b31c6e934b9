#include <algorithm>

#include <fmt/core.h>

#include "meta/diff/files.h"
#include "meta/diff/renames.h"
#include "meta/merge/graph_merge.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

using Box = Graph::Box;

/// One step in the versions that have it, and the name that it is to get.
struct Identity {
  Trio<const Box*> boxes{};
  std::string name;
};

const Box* counterpart(const Graph& side, const Renames& renames, const std::string& key) {
  const auto rename = renames.find(key);
  return side.find(rename != renames.end() ? name_key(rename->second) : key);
}

class Naming {
 public:
  Naming(const Graphs& graphs, const Arbiter& arbiter) : graphs_(graphs), arbiter_(arbiter) {
    const Renames ours = find_renames(graphs.base, graphs.ours);
    const Renames theirs = find_renames(graphs.base, graphs.theirs);
    for (const auto& [key, box] : graphs.base.boxes()) {
      const Trio<const Box*> boxes{&box, counterpart(graphs.ours, ours, key), counterpart(graphs.theirs, theirs, key)};
      add({boxes, std::string(merged_name(boxes))});
    }
    for (const auto& [key, box] : graphs.ours.boxes()) {
      if (!identity_of_.contains(&box)) add({{.ours = &box}, std::string(box.name)});
    }
    for (const auto& [key, box] : graphs.theirs.boxes()) {
      if (!identity_of_.contains(&box)) add({{.theirs = &box}, std::string(box.name)});
    }
  }

  void settle_clashes() {
    for (const Identity& identity : identities_) taken_.insert(name_key(identity.name));
    std::map<std::string, Identity*> owners;
    for (Identity& identity : identities_) {
      const auto [owner, is_free] = owners.try_emplace(name_key(identity.name), &identity);
      if (is_free) continue;
      const bool is_ours = identity.boxes.ours != nullptr && identity.boxes.ours->name == identity.name;
      settle_clash(is_ours ? identity : *owner->second, is_ours ? *owner->second : identity);
    }
  }

  Trio<Graph::Edits> edits(std::set<std::string>& renamed) const {
    Trio<Graph::Edits> all;
    for (const Identity& identity : identities_) {
      const auto rename = [&](const Box* box, Graph::Edits& side) {
        if (box == nullptr || box->name == identity.name) return;
        side.renames[name_key(box->name)] = identity.name;
        renamed.insert(name_key(identity.name));
      };
      rename(identity.boxes.base, all.base);
      rename(identity.boxes.ours, all.ours);
      rename(identity.boxes.theirs, all.theirs);
    }
    return all;
  }

 private:
  void add(Identity identity) {
    identity_of_[identity.boxes.ours] = identity_of_[identity.boxes.theirs] = identities_.size();
    identities_.push_back(std::move(identity));
  }

  std::string_view merged_name(const Trio<const Box*>& boxes) const {
    const std::string_view base = boxes.base->name;
    const std::string_view ours = boxes.ours != nullptr ? boxes.ours->name : base;
    const std::string_view theirs = boxes.theirs != nullptr ? boxes.theirs->name : base;
    if (theirs == base || theirs == ours) return ours;
    if (ours == base) return theirs;
    Site site = site_of_item({}, *boxes.base->part, 0);
    site.setting = "Name";
    return arbiter_.takes_theirs({site, masked(base), masked(ours), masked(theirs)}) ? theirs : ours;
  }

  std::set<std::string> neighbours_of(const Box& box, const Graph& graph) const {
    std::set<std::string> neighbours;
    const auto name_of_key = [&](const std::string& key) { return identities_[identity_of_.at(graph.find(key))].name; };
    for (const std::string& key : box.sources) neighbours.insert("<" + name_of_key(key));
    for (const std::string& key : box.targets) neighbours.insert(">" + name_of_key(key));
    return neighbours;
  }

  /// Both sides have brought in the same name.
  void settle_clash(Identity& ours, Identity& theirs) {
    if (ours.boxes.base == nullptr && theirs.boxes.base == nullptr) {
      const std::set<std::string> here = neighbours_of(*ours.boxes.ours, graphs_.ours);
      const std::set<std::string> there = neighbours_of(*theirs.boxes.theirs, graphs_.theirs);
      // In the same spot of the flow they are one step, whose two versions are compared later.
      if (std::ranges::includes(here, there) || std::ranges::includes(there, here)) return;
    }
    std::string spare;
    for (int number = 2; spare.empty() || !taken_.insert(name_key(spare)).second; ++number) {
      spare = fmt::format("{} {}", ours.name, number);
    }
    const auto outcome = [&](std::string_view keeper, std::string_view other) {
      return fmt::format("{} keeps the name, and {} becomes '{}'", keeper, other, masked(spare));
    };
    Site site = site_of_item({}, *ours.boxes.ours->part, 0);
    site.setting = "Name, given to two different ones";
    const bool takes_theirs =
        arbiter_.takes_theirs({site, "(none)", outcome("ours", "theirs"), outcome("theirs", "ours")});
    (takes_theirs ? ours : theirs).name = spare;
  }

  const Graphs& graphs_;
  const Arbiter& arbiter_;
  std::vector<Identity> identities_;
  std::map<const Box*, std::size_t> identity_of_;
  std::set<std::string> taken_;
};

}  // namespace

Trio<Graph::Edits> agree_on_names(const Graphs& graphs, const Arbiter& arbiter, std::set<std::string>& renamed) {
  Naming naming(graphs, arbiter);
  naming.settle_clashes();
  return naming.edits(renamed);
}

}  // namespace samovar::meta
