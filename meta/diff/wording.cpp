#include <array>

#include <fmt/core.h>

#include "meta/diff/diff.h"

namespace samovar::meta {
namespace {

/// Where the last word or quoted text of an expression begins.
std::size_t last_operand(std::string_view expression) {
  std::size_t begin = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    if (expression[at] == '\'') is_quoted = !is_quoted;
    if (expression[at] == ' ' && !is_quoted) begin = at + 1;
  }
  return begin;
}

std::string describe_expression(const Change& change) {
  const std::string_view before = change.before;
  std::string_view after = change.after;
  if (before.substr(0, last_operand(before)) == after.substr(0, last_operand(after)) && !after.ends_with(')')) {
    after.remove_prefix(last_operand(after));
  }
  return fmt::format("{}: {} → {}", change.site.title, before, after);
}

}  // namespace

std::string_view name_of(Subject subject) {
  constexpr auto names = std::to_array<std::string_view>({"file", "document", "step", "entry", "hop", "note",
                                                          "parameter", "error handling", "connection", "slave server",
                                                          "partition schema", "cluster schema"});
  return names.at(static_cast<std::size_t>(subject));
}

std::string_view name_of(Change::Action action) {
  constexpr auto names =
      std::to_array<std::string_view>({"added", "removed", "changed", "renamed", "reordered", "layout"});
  return names.at(static_cast<std::size_t>(action));
}

std::string describe(const Site& site) { return site.setting.empty() ? site.title : site.title + ": " + site.setting; }

std::string describe(const Change& change) {
  using enum Change::Action;
  const std::string site = describe(change.site);
  if (change.action == layout) return site + ": layout only";
  if (change.action == renamed) return fmt::format("{}: renamed from '{}'", site, change.before);
  if (change.action == reordered) return fmt::format("{}: reordered: {} → {}", site, change.before, change.after);
  if (change.action == added || change.action == removed) {
    const std::string& what = change.action == added ? change.after : change.before;
    return fmt::format("{}: {}{}", site, name_of(change.action), what.empty() ? "" : " (" + what + ")");
  }
  if (change.before == change.after) return site + ": changed";
  if (change.is_expression) return describe_expression(change);
  return fmt::format("{}: {} → {}", site, change.before, change.after);
}

}  // namespace samovar::meta
