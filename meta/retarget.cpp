#include "meta/retarget.h"

#include <fmt/core.h>

namespace samovar::meta {
namespace {

/// What to append to one path to reach another.
std::string way_between(const Path& from, const Path& to) {
  if (from == to) return "";
  if (!to.is_within(from)) return "/.." + way_between(from.parent(), to);
  return fmt::format("{}/{}", way_between(from, to.parent()), to.name());
}

/// Empty unless the text starts with a variable.
std::string_view leading_variable(std::string_view text) {
  if (text.starts_with("${")) return text.substr(0, text.find('}') + 1);
  return text.starts_with("%%") ? text.substr(0, text.find("%%", 2) + 2) : std::string_view();
}

}  // namespace

std::vector<Edit> retarget(const Call& call, const Path& caller, const Path& callee) {
  const Callee::By by = call.callee.by();
  const Path home = caller.parent();
  const auto in_style_of = [&](std::string_view old, const Path& path) {
    const std::string_view variable = leading_variable(old);
    const bool is_relative = !variable.empty() && (by == Callee::By::file || path.is_within(home));
    return is_relative ? std::string(variable) + way_between(home, path) : path.text();
  };
  std::vector<Edit> edits;
  const auto set = [&](const Element* element, std::string_view text) {
    if (element == nullptr || element->text == text) return;
    edits.push_back({element->outer, fmt::format("<{0}>{1}</{0}>", element->name, escape_xml(text))});
  };

  const Call::Elements& at = call.elements;
  const std::string& name = call.callee.name;
  if (by == Callee::By::file) {
    set(at.file, in_style_of(call.callee.file, callee));
    return edits;
  }
  if (call.callee.id.starts_with('/')) set(at.id, callee.text());
  if (name.empty()) return edits;
  if (at.directory == nullptr || name.starts_with('/') || !leading_variable(name).empty()) {
    const std::string whole = in_style_of(name, callee);
    set(at.name, whole.substr(0, whole.size() - extension_of(callee.kind()).size()));
  } else {
    set(at.name, callee.stem());
    set(at.directory, in_style_of(call.callee.directory, callee.parent()));
  }
  return edits;
}

}  // namespace samovar::meta
