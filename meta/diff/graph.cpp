#include "meta/diff/graph.h"

#include <algorithm>

#include "meta/diff/conventions.h"
#include "meta/diff/splice.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

void find_conventional_references(const Part& parent, const std::string& path, std::set<const Element*>& found) {
  for (const Part& child : parent.children) {
    if (!child.children.empty()) {
      find_conventional_references(child, path + child.tag + "/", found);
    } else if (!child.value.empty() && names_step(path + child.tag)) {
      found.insert(child.element);
    }
  }
}

std::set<const Element*> references_of(const Part& step, Reader& reader) {
  std::set<const Element*> found;
  find_conventional_references(step, "", found);
  const auto settings = reader.settings_of(Kind::transformation, step.element->text_at("type"));
  for (const Role role : {Role::target_step, Role::info_step}) {
    std::ranges::copy(find_by_role(settings, *step.element, role), std::inserter(found, found.end()));
  }
  return found;
}

}  // namespace

Graph::Graph(const Reading& reading, Reader& reader) : document_(reading.document) {
  Parts nodes;
  for (const Part& part : (document_.kind() == Kind::job ? reading.root.child("entries") : reading.root).children) {
    if (!part.is_node()) continue;
    nodes.push_back(&part);
    const std::string_view name = part.element->text_at("name");
    boxes_.try_emplace(name_key(name), Box{name, &part});
    add_mention(part.element->find("name"), *part.element, true);
  }
  for (const Hop& hop : document_.hops()) {
    add_mention(hop.element->find("from"), *hop.element, true);
    add_mention(hop.element->find("to"), *hop.element, true);
    const auto from = boxes_.find(name_key(hop.from));
    const auto to = boxes_.find(name_key(hop.to));
    if (from == boxes_.end() || to == boxes_.end()) continue;
    from->second.targets.insert(to->first);
    to->second.sources.insert(from->first);
  }
  if (document_.kind() != Kind::transformation) return;

  for (const Part* step : nodes) {
    const std::string key = name_key(step->element->text_at("name"));
    for (const Element* element : references_of(*step, reader)) add_reference(element, *step->element, key);
  }
  for (const Element* error : document_.root().find_all("step_error_handling/error")) {
    add_mention(error->find("source_step"), *error, true);
    add_reference(error->find("target_step"), *error, name_key(error->text_at("source_step")));
  }
  for (const Element* column : document_.info().find_all("log/trans-log-table/field")) {
    add_reference(column->find("subject"), *column, "");
  }
}

void Graph::add_mention(const Element* element, const Element& holder, bool is_vital) {
  if (element != nullptr && !element->text.empty()) mentions_.push_back({element, &holder, is_vital});
}

void Graph::add_reference(const Element* element, const Element& holder, const std::string& referrer) {
  if (element == nullptr) return;
  add_mention(element, holder, false);
  if (const auto box = boxes_.find(name_key(element->text)); box != boxes_.end())
    box->second.referrers.insert(referrer);
}

const Graph::Box* Graph::find(const std::string& key) const {
  const auto found = boxes_.find(key);
  return found != boxes_.end() ? &found->second : nullptr;
}

std::string Graph::edited(const Edits& edits) const {
  std::set<const Element*> removed;
  for (const Mention& mention : mentions_) {
    if (mention.is_vital && edits.erased.contains(name_key(mention.element->text))) removed.insert(mention.holder);
  }
  for (const Hop& hop : document_.hops()) {
    if (edits.cut.contains({name_key(hop.from), name_key(hop.to)})) removed.insert(hop.element);
  }

  std::vector<Edit> changes;
  changes.reserve(removed.size());
  for (const Element* element : removed) changes.push_back({with_indentation(document_.xml().text(), element->outer)});
  for (const Mention& mention : mentions_) {
    if (removed.contains(mention.holder)) continue;
    const std::string key = name_key(mention.element->text);
    if (const auto rename = edits.renames.find(key); rename != edits.renames.end()) {
      changes.push_back({mention.element->inner, escape_xml(rename->second)});
    } else if (edits.erased.contains(key)) {
      changes.push_back({mention.element->inner});
    }
  }
  return rewritten(document_.xml(), changes);
}

}  // namespace samovar::meta
