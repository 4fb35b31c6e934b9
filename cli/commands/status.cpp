#include <array>

#include "cli/program/table.h"
#include "cli/working/survey.h"

namespace samovar::cli {
namespace {

std::string_view state_of(const Local& local) {
  constexpr auto names =
      std::to_array<std::string_view>({"unchanged", "unchanged", "layout", "modified", "added", "deleted", "ignored"});
  if (local.is_in_conflict()) return "conflict";
  return local.is_moved() ? "moved" : names.at(static_cast<std::size_t>(local.state));
}

Row row_of(const Json& file) {
  const std::string from = file.has("from") ? file.text("from") + " -> " : "";
  return {file.text("state"), from + file.text("name") + (file.has("remark") ? " (" + file.text("remark") + ")" : "")};
}

int run(const Arguments& arguments) {
  WorkingFolder folder = WorkingFolder::open();
  const std::vector<Local> locals = survey(folder);
  const Selection selection(folder, arguments.operands(), locals);
  std::vector<Json> files;
  for (const Local& local : locals) {
    if (!selection.has(local) || state_of(local) == "unchanged") continue;
    Json& file = files.emplace_back().set_text("state", state_of(local));
    file.set_text("name", local.is_directory ? local.name + "/" : local.name);
    if (local.is_moved()) file.set_text("from", local.tracked->base.name);
    if (local.is_moved() && local.state == Local::State::modified) file.set_text("remark", "and modified");
    if (!local.remark.empty()) file.set_text("remark", local.remark);
  }
  print_listing(arguments, files, {}, row_of);
  return 0;
}

const CommandRegistration registration({
    .name = "status",
    .operands = "[FILE]...",
    .summary = "List what has changed in the working folder",
    .details = "Needs no server. A file that Spoon merely saved again is not listed.",
    .options = {json_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
