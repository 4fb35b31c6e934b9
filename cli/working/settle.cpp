#include "cli/working/settle.h"

#include <algorithm>

#include "engine/runtime/registry.h"
#include "meta/error.h"

namespace samovar::cli {
namespace {

const meta::Site whole_file{.title = "The whole file"};

/// A name that another file has cannot be taken, unless that file is itself about to go.
void find_obstacles(const WorkingFolder& folder, std::vector<Settlement>& settlements) {
  for (bool goes_on = true; goes_on;) {
    std::set<std::string> staying;
    for (const Tracked& file : folder.files) staying.insert(file.base.name);
    std::set<std::string> leaving;
    for (const Settlement& each : settlements) {
      if (!each.is_clean()) continue;
      staying.erase(each.local.tracked->base.name);
      if (each.found && each.target != each.local.name) leaving.insert(each.local.name);
    }
    goes_on = false;
    for (Settlement& each : settlements) {
      const Version& incoming = *each.local.tracked->incoming;
      const std::string& name = incoming.name;
      if (!each.is_clean() || !incoming.exists() || (each.found && name == each.local.name)) continue;
      const bool is_free = !folder.is_taken(name) || leaving.contains(name) || folder.read(name) == each.merged.bytes;
      if (is_free && !staying.contains(name)) continue;
      each.obstacle = fmt::format("{} is in the way: move or resolve it, and update again", name);
      goes_on = true;
    }
  }
}

}  // namespace

Settlement::Settlement(const WorkingFolder& folder, Local file, const meta::Chooser& choose)
    : local(std::move(file)), found(folder.read(local.name)) {
  const Version& base = local.tracked->base;
  const Version& incoming = *local.tracked->incoming;
  if (!incoming.exists()) {
    plan_deletion(meta::Arbiter(choose, merged.conflicts));
  } else if (found) {
    plan_merge(folder, choose);
  } else {
    merged.bytes = folder.stored(incoming);
    const bool is_wanted =
        !base.exists() ||
        (merged.bytes != folder.stored(base) &&
         meta::Arbiter(choose, merged.conflicts).takes_theirs({whole_file, "", "(removed)", "changed"}));
    target = is_wanted ? incoming.name : "";
    action = is_wanted ? "added" : "deleted";
  }
}

void Settlement::plan_deletion(const meta::Arbiter& arbiter) {
  const meta::Conflict conflict{whole_file, "", local.is_moved() ? "moved" : "changed",
                                "(removed, or moved out of the directory)"};
  const bool stays = found && (!local.tracked->base.exists() || (local.has_work() && !arbiter.takes_theirs(conflict)));
  action = stays ? "kept" : "deleted";
  if (!stays) return;
  target = local.name;
  merged.bytes = *found;
}

void Settlement::plan_merge(const WorkingFolder& folder, const meta::Chooser& choose) {
  const Version& base = local.tracked->base;
  const Version& incoming = *local.tracked->incoming;
  const std::string theirs = folder.stored(incoming);
  const bool is_edited = local.state > Local::State::resaved;
  const meta::Chooser prefer_theirs = [](const meta::Conflict& /*conflict*/) { return meta::Side::theirs; };
  try {
    merged = meta::merge({folder.stored(base), base.name}, {*found, local.name}, {theirs, incoming.name},
                         engine::Registry::instance(), is_edited ? choose : prefer_theirs);
  } catch (const UserError& error) {
    const bool takes_theirs =
        meta::Arbiter(choose, merged.conflicts).takes_theirs({whole_file, "", error.what(), "changed"});
    merged.bytes = takes_theirs ? theirs : *found;
  }

  target = local.is_moved() ? local.name : incoming.name;
  if (local.is_moved() && incoming.name != base.name && incoming.name != local.name &&
      meta::Arbiter(choose, merged.conflicts)
          .takes_theirs({{.title = "The file's name"}, base.name, local.name, incoming.name})) {
    target = incoming.name;
  }
  action = is_edited ? "merged" : "updated";
  if (merged.bytes == *found && target != local.name) action = "moved";
}

void settle(WorkingFolder& folder, std::vector<Settlement>& settlements) {
  for (Settlement& each : settlements) {
    if (folder.read(each.local.name) != each.found) each.obstacle = "it was saved just now: update again";
  }
  find_obstacles(folder, settlements);
  std::vector<Settlement*> clean;
  std::set<std::string> targets;
  for (Settlement& each : settlements) {
    if (!each.is_clean()) continue;
    clean.push_back(&each);
    targets.insert(each.target);
    const bool is_replaced = each.found && (each.target != each.local.name || each.merged.bytes != *each.found);
    if (is_replaced && *each.found != folder.stored(each.local.tracked->base)) {
      folder.keep_copy(each.local.name, *each.found);
    }
  }
  for (const Settlement* each : clean) {
    if (each->target.empty()) continue;
    // Where letter case makes no difference, writing the one spelling and removing the other would leave no file.
    if (each->found && meta::Path(each->target) == meta::Path(each->local.name) && each->target != each->local.name) {
      std::filesystem::create_directories((folder.root() / each->target).parent_path());
      std::filesystem::rename(folder.root() / each->local.name, folder.root() / each->target);
      targets.insert(each->local.name);
    }
    if (folder.read(each->target) != each->merged.bytes) folder.write(each->target, each->merged.bytes);
  }
  std::set<const Tracked*> gone;
  for (Settlement* each : clean) {
    if (each->found && !targets.contains(each->local.name)) std::filesystem::remove(folder.root() / each->local.name);
    Tracked& tracked = *std::exchange(each->local.tracked, nullptr);
    tracked = {*tracked.incoming};
    if (!tracked.base.exists()) gone.insert(&tracked);
  }
  folder.files.remove_if([&](const Tracked& file) { return gone.contains(&file); });
}

}  // namespace samovar::cli
