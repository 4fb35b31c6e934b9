#include "meta/diff/diff.h"

#include <algorithm>

#include "meta/diff/files.h"
#include "meta/diff/lines.h"
#include "meta/diff/pairing.h"
#include "meta/diff/renames.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

using Action = Change::Action;

/// Compares two versions in which each step has the same name.
class Comparison {
 public:
  explicit Comparison(std::vector<Change>& changes) : changes_(changes) {}

  void compare(const Part& before, const Part& after, const Site& site) {
    if ((before.is_phrase || after.is_phrase) && before.shown != after.shown) {
      changes_.push_back({site, Action::changed, summary_of(before), summary_of(after), !after.subject});
      return;
    }
    if (before.value != after.value) compare_values(before, after, site);
    bool has_new_layout = false;
    for (const Group& group : group_children(after, before)) {
      const Parts& newer = group.versions[0];
      const Parts& older = group.versions[1];
      if (group.sample().is_layout) {
        has_new_layout |= part_at(older, 0).with_layout != part_at(newer, 0).with_layout;
      } else if (group.shape() == Group::Shape::list) {
        compare_lists(older, newer, group.is_ordered(), site);
      } else if (group.shape() == Group::Shape::cells) {
        compare_cells(older, newer, group.sample(), site);
      } else if (part_at(older, 0).with_layout != part_at(newer, 0).with_layout) {
        compare(part_at(older, 0), part_at(newer, 0), group.is_branch() ? site : site_of_setting(site, group.sample()));
      }
    }
    if (has_new_layout) changes_.push_back({site, Action::layout});
  }

 private:
  void compare_values(const Part& before, const Part& after, const Site& site) {
    Change& change = changes_.emplace_back(Change{site});
    const auto has_lines = [](const Part& part) { return trimmed(part.value).find('\n') != std::string_view::npos; };
    if (has_lines(before) || has_lines(after)) {
      change.hunks = diff_lines({before.value, before.shown}, {after.value, after.shown});
    } else if (before.children.empty() && after.children.empty()) {
      change.before = summary_of(before, after);
      change.after = summary_of(after, before);
    } else {
      change.before = before.shown;
      change.after = after.shown;
    }
  }

  void compare_cells(const Parts& before, const Parts& after, const Part& sample, const Site& site) {
    if (mean_the_same(before, after)) return;
    if (before.size() != after.size()) {
      changes_.push_back({site_of_list(site, sample), Action::changed, names_of(before), names_of(after)});
      return;
    }
    for (std::size_t index = 0; index < after.size(); ++index) {
      if (before[index]->meaning == after[index]->meaning) continue;
      compare_values(*before[index], *after[index], site_of_item(site, sample, index));
    }
  }

  void compare_lists(const Parts& before, const Parts& after, bool is_ordered, const Site& site) {
    const Matches matches = pair_items(before, after);
    Matches origins(after.size(), unmatched);
    Parts old_order;
    for (std::size_t index = 0; index < before.size(); ++index) {
      const Part& item = *before[index];
      if (matches[index] != unmatched && is_edit_of(item, *after[matches[index]])) {
        origins[matches[index]] = index;
        old_order.push_back(after[matches[index]]);
      } else {
        note_item(Action::removed, item, site_of_item(site, item, index));
      }
    }
    Parts new_order;
    for (std::size_t index = 0; index < after.size(); ++index) {
      const Part& item = *after[index];
      if (origins[index] == unmatched) {
        note_item(Action::added, item, site_of_item(site, item, index));
        continue;
      }
      new_order.push_back(&item);
      const Part& origin = *before[origins[index]];
      if (origin.with_layout != item.with_layout) compare(origin, item, site_of_item(site, item, index));
    }
    if (is_ordered && !mean_the_same(old_order, new_order)) {
      changes_.push_back(
          {site_of_list(site, *after.front()), Action::reordered, names_of(old_order), names_of(new_order)});
    }
  }

  void note_item(Action action, const Part& item, Site site) {
    if (item.meaning == 0) return;
    Change& change = changes_.emplace_back(Change{std::move(site), action});
    const bool is_added = action == Action::added;
    if (item.subject == Subject::note) {
      const Part& text = item.child("note");
      if (is_added && text.shown != item.name) change.hunks = diff_lines({}, {text.value, text.shown});
    } else if (item.is_node() || item.subject == Subject::connection) {
      if (is_added) change.settings = settings_of(item);
    } else if (item.subject != Subject::hop || item.value != "enabled") {
      (is_added ? change.after : change.before) = summary_of(item);
    }
  }

  std::vector<Change>& changes_;
};

std::vector<Change> diff_documents(const FileVersion& before, const FileVersion& after, const NodeTypes& types) {
  Reader reader(types);
  const auto read = [&](const FileVersion& file, const FileVersion& other) {
    if (!file.bytes.empty()) return reader.read(file.bytes, file.name);
    return reader.read(fmt::format("<{}/>", root_tag_of(Document(other.bytes, other.name).kind())), file.name);
  };
  std::unique_ptr<const Reading> older = read(before, after);
  const std::unique_ptr<const Reading> newer = read(after, before);
  newer->document.require_kind(older->document.kind());
  std::vector<Change> changes;
  if (older->root.with_layout == newer->root.with_layout) return changes;

  const Graph old_graph(*older, reader);
  const Graph new_graph(*newer, reader);
  const Renames renames = find_renames(old_graph, new_graph);
  changes.reserve(renames.size());
  for (const auto& [key, name] : renames) {
    const Part& node = *new_graph.find(name_key(name))->part;
    changes.push_back({site_of_item({}, node, 0), Action::renamed, old_graph.find(key)->part->name, node.name});
  }
  if (!renames.empty()) older = reader.read(old_graph.edited({renames}), before.name);
  Comparison(changes).compare(older->root, newer->root, newer->site());
  return changes;
}

}  // namespace

std::vector<Change> diff(const FileVersion& before, const FileVersion& after, const NodeTypes& types) {
  const Versions both{&before, &after};
  if (before.bytes == after.bytes) return {};
  if (are_kettle_files(both)) return diff_documents(before, after, types);
  if (are_binary(both)) return {{.site = {.title = "Binary content"}}};
  const std::vector<Hunk> hunks = diff_lines({before.bytes, masked(before, both)}, {after.bytes, masked(after, both)});
  return {{.site = {.title = hunks.empty() ? "Line ends" : "Text"}, .hunks = hunks}};
}

}  // namespace samovar::meta
