#include "meta/diff/renames.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "meta/diff/conventions.h"
#include "meta/diff/pairing.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

using Box = Graph::Box;

/// What must agree.
struct Evidence {
  bool settings;
  bool place;
  bool neighbours;
};

/// The strongest first.
constexpr auto rounds = std::to_array<Evidence>({
    {true, true, true},
    {true, true, false},
    {true, false, true},
    {false, true, true},
    {true, false, false},
    {false, false, true},
    {false, true, false},
});

/// Without the names of other steps, which may have changed too.
std::string settings_sign(const Part& node) {
  std::multiset<std::string> settings;
  for (const Part& child : node.children) {
    if (child.meaning == 0 || child.is_layout || child.tag == "name" || child.tag == "type") continue;
    if (!child.children.empty() || !names_step(child.tag))
      settings.insert(fmt::format("{}={}", child.tag, child.meaning));
  }
  return fmt::to_string(fmt::join(settings, " "));
}

std::string place_sign(const Part& node) {
  const Part& holder = node.subject == Subject::step ? node.child("gui") : node;
  return holder.child("xloc").exists() ? holder.child("xloc").value + "," + holder.child("yloc").value : "";
}

class RenameFinder {
 public:
  RenameFinder(const Graph& before, const Graph& after) : graphs_{&before, &after} {
    for (const auto& [key, box] : before.boxes()) {
      const Box* partner = after.find(key);
      if (partner == nullptr) continue;
      settled_[0][key] = settled_[1][key] = key;
      if (partner->name != box.name) renames_[key] = partner->name;
    }
  }

  Renames run() && {
    for (const Evidence& evidence : rounds) {
      std::map<std::string, std::array<std::vector<const Box*>, 2>> alike;
      for (const std::size_t side : {0U, 1U}) {
        for (const auto& [key, box] : graphs_[side]->boxes()) {
          if (settled_[side].contains(key) || key.empty()) continue;
          if (const std::string sign = sign_of(box, side, evidence); !sign.empty()) alike[sign][side].push_back(&box);
        }
      }
      const bool is_enough = evidence.settings || (evidence.place && evidence.neighbours);
      for (const auto& [sign, boxes] : alike) {
        if (boxes[0].size() != 1 || boxes[1].size() != 1) continue;
        if (is_enough || resemble(*boxes[0][0]->part, *boxes[1][0]->part, "name")) settle(*boxes[0][0], *boxes[1][0]);
      }
    }
    return std::move(renames_);
  }

 private:
  void settle(const Box& before, const Box& after) {
    const std::string key = name_key(before.name);
    settled_[0][key] = settled_[1][name_key(after.name)] = key;
    renames_[key] = after.name;
  }

  /// Empty if the box has nothing to go by.
  std::string sign_of(const Box& box, std::size_t side, const Evidence& evidence) const {
    const std::string settings = evidence.settings ? settings_sign(*box.part) : "";
    const std::string place = evidence.place ? place_sign(*box.part) : "";
    const std::string neighbours = evidence.neighbours ? neighbours_sign(box, side) : "";
    if ((evidence.place && place.empty()) || (evidence.neighbours && neighbours.empty())) return "";
    if (settings.empty() && place.empty() && neighbours.empty()) return "";
    return fmt::format("{}\1{}\1{}\1{}", box.part->child("type").value, settings, place, neighbours);
  }

  /// A neighbour that has no partner yet has no name.
  std::string neighbours_sign(const Box& box, std::size_t side) const {
    std::multiset<std::string> neighbours;
    for (const auto* keys : {&box.sources, &box.targets}) {
      for (const std::string& key : *keys) {
        const auto found = settled_[side].find(key);
        neighbours.insert((keys == &box.sources ? "<" : ">") + (found != settled_[side].end() ? found->second : ""));
      }
    }
    return fmt::to_string(fmt::join(neighbours, "\2"));
  }

  std::array<const Graph*, 2> graphs_;
  /// For each side, the boxes that have partners, and their keys before.
  std::array<std::map<std::string, std::string>, 2> settled_;
  Renames renames_;
};

}  // namespace

Renames find_renames(const Graph& before, const Graph& after) { return RenameFinder(before, after).run(); }

}  // namespace samovar::meta
