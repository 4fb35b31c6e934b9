#include "cli/repository/export_file.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/runtime/registry.h"
#include "meta/references.h"

namespace samovar::cli {
namespace {

/// An id means nothing in the repository that imports the file.
std::vector<meta::Edit> call_by_name(const meta::Call& call) {
  const meta::Call::Elements& at = call.elements;
  if (call.callee.by() != meta::Callee::By::id || at.name == nullptr || at.directory == nullptr) return {};
  const meta::Path callee(call.callee.written());
  return set_texts(*call.node->element, {{"specification_method", "rep_name"},
                                         {at.id->name, ""},
                                         {at.name->name, std::string(callee.stem())},
                                         {at.directory->name, callee.parent().text()}});
}

}  // namespace

std::vector<meta::Edit> set_texts(const meta::Element& parent,
                                  const std::vector<std::pair<std::string_view, std::string>>& texts) {
  std::vector<meta::Edit> edits;
  std::string added;
  for (const auto& [tag, text] : texts) {
    const std::string markup = fmt::format("<{0}>{1}</{0}>", tag, meta::escape_xml(text));
    if (const meta::Element* element = parent.find(tag); element == nullptr) {
      added += markup;
    } else if (element->text != text) {
      edits.push_back({element->outer, markup});
    }
  }
  if (parent.inner.end == parent.outer.end) return {{parent.outer, fmt::format("<{0}>{1}</{0}>", parent.name, added)}};
  edits.push_back({{parent.inner.end, parent.inner.end}, added});
  return edits;
}

bool ExportFile::add(const meta::Catalog::Artifact& artifact) {
  const meta::Path& path = artifact.path;
  if (!path.is_runnable()) return false;
  const meta::Document original(artifact.bytes, path.text());
  // Without its declaration the document is UTF-8, as the export is.
  const meta::Document document(original.xml().text(original.root().outer), path.text());

  std::vector<meta::Edit> edits =
      set_texts(document.info(), {{"name", std::string(path.stem())}, {"directory", path.parent().text()}});
  for (const meta::Call& call : meta::find_calls(document, engine::Registry::instance())) {
    std::ranges::move(call_by_name(call), std::back_inserter(edits));
  }
  (document.kind() == meta::Kind::job ? jobs_ : transformations_) += document.xml().edited(std::move(edits)) + "\n\n";
  return true;
}

std::string ExportFile::bytes() const {
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<repository>\n\n"
      "<transformations>\n{}</transformations>\n<jobs>\n{}</jobs>\n</repository>\n",
      transformations_, jobs_);
}

}  // namespace samovar::cli
