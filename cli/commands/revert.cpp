#include <ranges>

#include "cli/program/command.h"
#include "cli/terminal.h"
#include "cli/working/survey.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

void revert_directory(const WorkingFolder& folder, const Local& local) {
  if (local.state == Local::State::deleted) {
    fs::create_directories(folder.root() / local.name);
  } else {
    std::error_code not_empty;
    fs::remove(folder.root() / local.name, not_empty);
  }
}

void revert_file(const WorkingFolder& folder, const Local& local) {
  const Version base = local.tracked != nullptr ? local.tracked->base : Version();
  const std::optional<std::string> found = folder.read(local.name);
  const std::string bytes = folder.stored(base);
  const bool is_edited = found && (!base.exists() || *found != bytes);
  if (found && !is_edited && !local.is_moved()) return;

  const std::string copy = is_edited ? folder.keep_copy(local.name, *found) : "";
  if (found && local.is_moved()) {
    fs::create_directories((folder.root() / base.name).parent_path());
    fs::rename(folder.root() / local.name, folder.root() / base.name);
  }
  if (base.exists()) {
    folder.write(base.name, bytes);
  } else if (found) {
    fs::remove(folder.root() / local.name);
  }
  fmt::print("reverted {}{}\n", printable(local.name), copy.empty() ? "" : "; yours is kept as " + printable(copy));
}

int run(const Arguments& arguments) {
  WorkingFolder folder = WorkingFolder::open();
  const std::vector<Local> locals = survey(folder);
  const Selection selection(folder, arguments.operands(), locals);
  for (const Local& local : locals | std::views::reverse) {
    const bool is_new = local.state == Local::State::added && local.tracked == nullptr;
    if (!selection.has(local) || local.state == Local::State::ignored || (is_new && !selection.names(local))) continue;
    if (local.is_directory) {
      revert_directory(folder, local);
      continue;
    }
    revert_file(folder, local);
    if (local.tracked != nullptr) local.tracked->incoming.reset();
  }
  folder.files.remove_if([](const Tracked& file) { return !file.base.exists() && !file.incoming; });
  folder.save();
  return 0;
}

const CommandRegistration registration({
    .name = "revert",
    .operands = "FILE...",
    .summary = "Undo changes in the working folder",
    .details =
        "Needs no server. A copy of each edited file is kept in .samovar/saved. A new file is removed only if it is\n"
        "named itself.",
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
