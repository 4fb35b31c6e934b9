#include "cli/working/spoon.h"

#include <algorithm>
#include <array>

#include "engine/runtime/registry.h"
#include "meta/references.h"
#include "meta/secret_finder.h"

namespace samovar::cli {
namespace {

using meta::Kind;

constexpr std::array shared_kinds{Kind::connection, Kind::slave_server, Kind::partition_schema, Kind::cluster_schema};

}  // namespace

std::vector<const meta::Element*> SpoonFile::copies_of(Kind kind) const {
  if (belongs_at_root(document_.kind())) return {};
  if (kind == Kind::connection) return document_.root().find_all("connection");
  return document_.info().find_all(fmt::format("{0}s/{0}", meta::root_tag_of(kind)));
}

std::string SpoonFile::original_of(Kind kind, std::string_view name) const {
  if (name.find('/') != std::string_view::npos) return "";
  return folder_.read(fmt::format("{}{}", name, meta::extension_of(kind))).value_or("");
}

bool SpoonFile::comes_from_saving(const meta::Change& change) const {
  const meta::Site& site = change.site;
  if (site.subject == meta::Subject::document) {
    return site.setting == "Name" && document_.name() == meta::Path(document_.source()).stem();
  }
  const auto* kind =
      std::ranges::find(shared_kinds, meta::name_of(site.subject), [](Kind each) { return meta::name_of(each); });
  const std::string original = kind != shared_kinds.end() ? original_of(*kind, site.name) : "";
  if (original.empty() || belongs_at_root(document_.kind())) return false;

  const engine::Registry& types = engine::Registry::instance();
  const auto uses_it = [&](const meta::Reference& reference) {
    return reference.role == meta::Role::connection && reference.element->text == site.name;
  };
  // Copies that nothing uses come and go with Spoon's options, and may be older than the root's.
  if (site.setting.empty() && std::ranges::none_of(meta::find_references(document_, types), uses_it)) return true;

  const std::string file = site.name + std::string(meta::extension_of(*kind));
  return std::ranges::any_of(copies_of(*kind), [&](const meta::Element* copy) {
    return copy->text_at("name") == site.name &&
           meta::diff({original, file}, {document_.xml().text(copy->outer), file}, types).empty();
  });
}

std::string SpoonFile::without_borrowed_placeholders(std::string_view base) const {
  const meta::XmlDocument& xml = document_.xml();
  std::vector<meta::Edit> edits;
  for (const Kind kind : shared_kinds) {
    for (const meta::Element* copy : copies_of(kind)) {
      const std::string_view text = xml.text(copy->outer);
      const std::string original = meta::holds_placeholder(text) ? original_of(kind, copy->text_at("name")) : "";
      for (std::size_t at = 0; (at = text.find(meta::placeholder_prefix, at)) != std::string_view::npos; ++at) {
        const std::string_view placeholder = text.substr(at, text.find('}', at) + 1 - at);
        if (original.find(placeholder) == std::string::npos || base.find(placeholder) != std::string_view::npos)
          continue;
        edits.push_back({{copy->outer.begin + at, copy->outer.begin + at + placeholder.size()}});
      }
    }
  }
  return xml.edited(edits);
}

}  // namespace samovar::cli
