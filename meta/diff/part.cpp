#include "meta/diff/part.h"

#include <algorithm>

#include <fmt/format.h>

#include "meta/text.h"

namespace samovar::meta {
namespace {

std::string item_label(const Part& item, std::size_t index) {
  return item.name.empty() ? fmt::format("{} {}", item.label, index + 1)
                           : fmt::format("{} '{}'", item.label, item.name);
}

Site below(Site site, const std::string& label) {
  site.setting += site.setting.empty() ? label : ", " + label;
  return site;
}

/// Quoted where blanks would not show.
std::string on_one_line(std::string_view text) {
  if (text.empty()) return "(none)";
  const bool is_plain = trimmed(text) == text && text.find_first_of("\t\r\n") == std::string_view::npos;
  return is_plain ? std::string(text) : fmt::format("{:?}", text);
}

bool is_in_title(const Part& parent, const Part& child) {
  if (parent.is_node() && child.tag == "type") return true;
  return !parent.name.empty() && child.shown == parent.name && child.tag == "name";
}

}  // namespace

const Part& missing_part() {
  static const Part missing;
  return missing;
}

const Part& Part::child(std::string_view child_tag) const {
  const auto found = std::ranges::find(children, child_tag, &Part::tag);
  return found != children.end() ? *found : missing_part();
}

Site site_of_setting(const Site& outer, const Part& part) { return below(outer, part.label); }

Site site_of_item(const Site& outer, const Part& item, std::size_t index) {
  return item.subject ? Site{*item.subject, item.name, item.label} : below(outer, item_label(item, index));
}

Site site_of_list(const Site& outer, const Part& item) {
  if (item.subject != Subject::hop) return below(outer, item.label);
  const std::string& source = item.child("from").shown;
  return {Subject::hop, source, fmt::format("Hops from '{}'", source)};
}

std::vector<std::string> settings_of(const Part& part) {
  std::vector<std::string> settings;
  for (const Part& child : part.children) {
    if (child.meaning == 0 || child.is_layout || is_in_title(part, child)) continue;
    if (child.listing == Part::Listing::single && !child.children.empty() && !child.is_phrase) {
      std::ranges::move(settings_of(child), std::back_inserter(settings));
    } else if (child.name.empty()) {
      settings.push_back(child.label + ": " + summary_of(child));
    } else {
      const std::string summary = summary_of(child);
      settings.push_back(item_label(child, 0) + (summary.empty() ? "" : " (" + summary + ")"));
    }
  }
  return settings;
}

std::string summary_of(const Part& part, const Part& other) {
  if (!part.children.empty() && !part.is_phrase) return fmt::to_string(fmt::join(settings_of(part), ", "));
  if (!part.value.empty() || part.is_phrase) return on_one_line(part.shown);
  return on_one_line(part.exists() ? part.usual : other.usual);
}

std::string names_of(const Parts& items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(),
                         [](const Part* item) { return item->name.empty() ? summary_of(*item) : item->name; });
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace samovar::meta
