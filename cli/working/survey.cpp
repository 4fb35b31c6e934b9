#include "cli/working/survey.h"

#include <algorithm>

#include "cli/working/moves.h"
#include "cli/working/spoon.h"
#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/text.h"
#include "meta/xml.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;
using State = Local::State;

/// As for an import, anything larger that is not Kettle's is taken for data.
constexpr std::size_t max_new_plain_bytes = std::size_t{1} << 20;

bool is_within(std::string_view name, const std::string& folder) {
  return folder.empty() || name == folder || name.starts_with(folder + "/");
}

/// Empty if it can be committed.
std::string reason_to_ignore(const WorkingFolder& folder, const std::string& name, const fs::directory_entry& file) {
  if (file.is_symlink() || !(file.is_regular_file() || file.is_directory())) return "not a regular file";
  if (meta::find_invalid_utf8(name) || name.find('\\') != std::string::npos) {
    return "the name is not UTF-8, or holds a backslash";
  }
  try {
    const meta::Path path(name);
    if (file.is_directory() && folder.directory.is_within(path)) return "";
    if (!folder.path_of(name, file.is_directory())) return "outside " + folder.directory.text();
    const std::size_t limit = path.kind() == meta::Kind::file ? max_new_plain_bytes : meta::max_document_bytes;
    return file.is_regular_file() && file.file_size() > limit ? fmt::format("over {} MiB", limit >> 20) : "";
  } catch (const UserError& error) {
    return error.what();
  }
}

void find_new(const WorkingFolder& folder, const std::set<std::string>& tracked, const std::string& prefix,
              std::vector<Local>& found) {
  for (const fs::directory_entry& file : fs::directory_iterator(folder.root() / prefix)) {
    const std::string name = prefix + file.path().filename().string();
    if (is_ignored(file.path().filename().string()) || (tracked.contains(name) && file.is_regular_file())) continue;
    if (std::string reason = reason_to_ignore(folder, name, file); !reason.empty()) {
      found.push_back({name, State::ignored, nullptr, file.is_directory(), std::move(reason)});
    } else if (!file.is_directory()) {
      found.push_back({name, State::added});
    } else {
      const std::size_t count = found.size();
      find_new(folder, tracked, name + "/", found);
      const bool is_new = !folder.directories.contains(name) && !folder.directory.is_within(meta::Path(name));
      if (is_new && found.size() == count) found.push_back({name, State::added, nullptr, true});
    }
  }
}

void compare_with_base(const WorkingFolder& folder, Local& local) {
  const std::string base = folder.stored(local.tracked->base);
  try {
    const std::string bytes = folder.read(local.name).value_or("");
    if (bytes == base) return;
    local.state = State::modified;
    if (bytes.empty() || meta::Path(local.name).kind() == meta::Kind::file) return;
    const auto changes = meta::diff({base, local.name}, {bytes, local.name}, engine::Registry::instance());
    const SpoonFile saved(folder, local.name, bytes);
    local.state = State::unchanged;
    for (const meta::Change& change : changes) {
      const State state = change.action == meta::Change::Action::layout ? State::layout : State::modified;
      local.state = std::max(local.state, saved.comes_from_saving(change) ? State::resaved : state);
    }
  } catch (const UserError& error) {
    local.state = State::modified;
    local.remark = error.what();
  }
}

}  // namespace

std::vector<Local> survey(WorkingFolder& folder) {
  std::vector<Local> locals;
  std::set<std::string> tracked;
  for (Tracked& file : folder.files) {
    tracked.insert(file.base.name);
    const State state = file.base.exists() ? State::unchanged : State::added;
    const bool is_there = fs::is_regular_file(folder.root() / file.base.name);
    locals.push_back({file.base.name, is_there ? state : State::deleted, &file});
  }
  for (const std::string& name : folder.directories) {
    if (!fs::is_directory(folder.root() / name)) locals.push_back({name, State::deleted, nullptr, true});
  }
  find_new(folder, tracked, "", locals);
  join_moves(folder, locals);
  for (Local& local : locals) {
    if (local.state == State::unchanged) compare_with_base(folder, local);
  }
  std::ranges::sort(locals, {}, &Local::name);
  return locals;
}

Selection::Selection(const WorkingFolder& folder, const std::vector<std::string>& operands,
                     const std::vector<Local>& locals) {
  if (operands.empty()) names_.insert("");
  for (const std::string& operand : operands) {
    const std::string name = *names_.insert(folder.name_of(operand)).first;
    const bool names_something =
        fs::is_directory(folder.root() / name) || std::ranges::any_of(locals, [&](const Local& local) {
          return is_within(local.name, name) || (local.is_moved() && is_within(local.tracked->base.name, name));
        });
    if (!names_something) throw UserError("the working folder has no {}", operand);
  }
}

bool Selection::has(const Local& local) const {
  const auto covers = [&](fs::path name) {
    while (!name.empty() && !names_.contains(name)) name = name.parent_path();
    return names_.contains(name);
  };
  return covers(local.name) || (local.is_moved() && covers(local.tracked->base.name));
}

}  // namespace samovar::cli
