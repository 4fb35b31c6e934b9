#include "cli/working/changes.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/terminal.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

Json json_of(const meta::Site& site, const std::vector<meta::Hunk>& hunks) {
  Json json;
  json.set_text("subject", meta::name_of(site.subject)).set_text("name", site.name);
  json.set_text("title", site.title).set_text("setting", site.setting);
  std::vector<Json> items(hunks.size());
  for (std::size_t index = 0; index < hunks.size(); ++index) {
    items[index].set_number("before_line", static_cast<std::int64_t>(hunks[index].before_line));
    items[index].set_number("after_line", static_cast<std::int64_t>(hunks[index].after_line));
    items[index].set_texts("lines", hunks[index].lines);
  }
  return hunks.empty() ? json : json.set_objects("hunks", items);
}

void print_line(std::string_view indentation, std::string_view line) {
  fmt::print("{}{}\n", indentation, printable_with_tabs(line));
}

void print_hunks(std::string_view indentation, const std::vector<meta::Hunk>& hunks) {
  for (const meta::Hunk& hunk : hunks) {
    fmt::print("{}@@ -{} +{} @@\n", indentation, hunk.before_line, hunk.after_line);
    for (const std::string& line : hunk.lines) print_line(indentation, line);
  }
}

void print_side(std::string_view side, std::string_view text) {
  if (text.empty()) return;
  for (const std::string_view line : meta::split(text, '\n')) {
    print_line(fmt::format("       {:<8}", std::exchange(side, "")), line);
  }
}

}  // namespace

std::vector<Json> as_json(const std::vector<meta::Change>& changes) {
  std::vector<Json> items(changes.size());
  std::ranges::transform(changes, items.begin(), [](const meta::Change& change) {
    Json json = json_of(change.site, change.hunks).set_text("action", meta::name_of(change.action));
    json.set_text("before", change.before).set_text("after", change.after).set_text("text", meta::describe(change));
    return change.settings.empty() ? json : json.set_texts("settings", change.settings);
  });
  return items;
}

std::vector<Json> as_json(const std::vector<meta::Conflict>& conflicts) {
  std::vector<Json> items(conflicts.size());
  std::ranges::transform(conflicts, items.begin(), [](const meta::Conflict& conflict) {
    Json json = json_of(conflict.site, conflict.hunks).set_text("base", conflict.base);
    json.set_text("ours", conflict.ours).set_text("theirs", conflict.theirs);
    return conflict.chosen ? json.set_text("chosen", conflict.chosen == meta::Side::ours ? "ours" : "theirs") : json;
  });
  return items;
}

void print_changes(const std::vector<meta::Change>& changes) {
  for (const meta::Change& change : changes) {
    const bool is_only_text = change.site.subject == meta::Subject::file && !change.hunks.empty();
    if (!is_only_text) print_line("  ", meta::describe(change));
    for (const std::string& setting : change.settings) print_line("    ", setting);
    print_hunks(is_only_text ? "  " : "    ", change.hunks);
  }
}

void print_conflict(const meta::Conflict& conflict, std::size_t number) {
  print_line(fmt::format("{:>4}. ", number), meta::describe(conflict.site));
  if (conflict.hunks.empty()) {
    print_side("base:", conflict.base);
    print_side("ours:", conflict.ours);
    print_side("theirs:", conflict.theirs);
  } else {
    fmt::print("       - is ours, + is theirs\n");
    print_hunks("       ", conflict.hunks);
  }
}

void print_conflicts(const std::vector<meta::Conflict>& conflicts) {
  for (std::size_t index = 0; index < conflicts.size(); ++index) {
    if (!conflicts[index].chosen) print_conflict(conflicts[index], index + 1);
  }
}

}  // namespace samovar::cli
