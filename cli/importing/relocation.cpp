#include "cli/importing/relocation.h"

#include <algorithm>

#include "cli/repository/export_file.h"
#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/references.h"

namespace samovar::cli {
namespace {

using By = meta::Callee::By;

bool comes_along(const meta::Callee& callee, const meta::Path& caller, const Relocation& relocation) {
  const meta::Resolution found = meta::resolve(callee, caller);
  if (found.path && relocation.contents.contains(*found.path)) return true;
  // Any other file name may be one on a disk.
  if (callee.by() == By::file) return false;
  return found.outcome == meta::Resolution::Outcome::variable || (found.path && relocation.is_whole_repository);
}

std::vector<meta::Edit> edits_for(const meta::Call& call, const meta::Path& caller, const Relocation& relocation) {
  const meta::Call::Elements& at = call.elements;
  const By by = call.callee.by();
  std::vector<std::pair<std::string_view, std::string>> texts;
  if (call.callee.method == "rep_ref" && by == By::name) {
    texts.emplace_back(at.method->name, "rep_name");
    if (at.id != nullptr) texts.emplace_back(at.id->name, "");
  }
  const auto move = [&](const meta::Element* element) {
    if (element == nullptr || element->text.starts_with("${") || element->text.starts_with("%%")) return;
    const std::string_view rest = std::string_view(element->text).substr(element->text.starts_with('/') ? 1 : 0);
    texts.emplace_back(element->name,
                       fmt::format("{}{}{}", relocation.destination.text(), rest.empty() ? "" : "/", rest));
  };
  if (!relocation.destination.is_root() && comes_along(call.callee, caller, relocation)) {
    if (by == By::id) move(at.id);
    move(by == By::file ? at.file : call.callee.name.starts_with('/') ? at.name : at.directory);
  }
  return texts.empty() ? std::vector<meta::Edit>() : set_texts(*call.node->element, texts);
}

}  // namespace

std::string Relocation::apply(std::string bytes, const meta::Path& path) const {
  if (!path.is_runnable()) return bytes;
  try {
    const meta::Document document(bytes, path.text());
    std::vector<meta::Edit> edits;
    for (const meta::Call& call : meta::find_calls(document, engine::Registry::instance())) {
      std::ranges::move(edits_for(call, path, *this), std::back_inserter(edits));
    }
    if (!edits.empty()) return document.xml().edited(std::move(edits));
  } catch (const UserError&) {
    return bytes;  // The commit names what is malformed.
  }
  return bytes;
}

}  // namespace samovar::cli
