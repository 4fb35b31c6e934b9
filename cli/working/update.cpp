#include "cli/working/update.h"

#include <algorithm>
#include <ranges>

#include "cli/program/remote.h"
#include "cli/terminal.h"
#include "cli/working/changes.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

/// Says which of the server's files each tracked file now is.
class Counterparts {
 public:
  Counterparts(const WorkingFolder& folder, const Scope& scope) {
    for (const auto& [path, version] : scope.files) unclaimed_[version.id] = &version;
    const auto claim = [&](const Tracked& file, std::int64_t id) {
      if (auto node = unclaimed_.extract(id)) claimed_[&file] = node.mapped();
    };
    for (const Tracked& file : folder.files) claim(file, file.base.id);
    // What was deleted and added again, or added on both sides, is taken for the same file.
    for (const Tracked& file : folder.files) {
      const Version* successor = scope.find(file.base.path);
      if (successor != nullptr && !claimed_.contains(&file)) claim(file, successor->id);
    }
  }

  Version of(const Tracked& file) const { return claimed_.contains(&file) ? *claimed_.at(&file) : Version(); }
  const std::map<std::int64_t, const Version*>& unclaimed() const { return unclaimed_; }

 private:
  std::map<const Tracked*, const Version*> claimed_;
  std::map<std::int64_t, const Version*> unclaimed_;
};

/// The folder may then hold the only copy of what was committed.
void refuse_older_server(const WorkingFolder& folder, Client& client, const Scope& scope) {
  std::int64_t seen = folder.revision;
  for (const Tracked& file : folder.files) seen = std::max(seen, file.base.revision);
  if (seen <= scope.revision || seen <= client.get("/head").number("revision")) return;
  throw UserError(
      "{} lacks revision {}, which this folder has: it is another repository, or was restored from a backup. "
      "Check out a new folder, and copy your files into it",
      folder.url, seen);
}

void carry_out(WorkingFolder& folder, std::vector<Settlement> settlements, std::vector<Outcome>& outcomes) {
  settle(folder, settlements);
  std::ranges::transform(settlements, std::back_inserter(outcomes), outcome_of);
}

/// A new file of the server's is one with no base, so that a local file of its name is a conflict like any other.
void bring_new_files(WorkingFolder& folder, Client& client, const std::vector<const Version*>& versions,
                     std::vector<Outcome>& outcomes) {
  if (versions.empty()) return;
  std::set<std::string> in_use;
  for (const Local& local : survey(folder)) {
    if (local.tracked != nullptr) in_use.insert({local.name, local.tracked->base.name});
  }
  for (const Version* version : versions) {
    if (in_use.contains(version->name) || (folder.is_taken(version->name) && !folder.read(version->name))) {
      outcomes.push_back(
          {"conflict",
           version->name,
           "",
           {},
           "the server has a new file of this name: move or resolve what is in its way, and update again"});
      continue;
    }
    fetch(client, folder, *version);
    if (!folder.is_taken(version->name)) {
      folder.write(version->name, folder.stored(*version));
      folder.files.push_back({*version});
      outcomes.push_back({"added", version->name});
      continue;
    }
    Tracked& file = folder.files.emplace_back(Tracked{{.path = version->path, .name = version->name}, *version});
    carry_out(folder, {{folder, {version->name, Local::State::added, &file}}}, outcomes);
  }
}

std::vector<Outcome> bring(WorkingFolder& folder, Client& client, const Scope& scope,
                           const std::function<bool(const Local&)>& wanted, bool wants_all_new) {
  refuse_older_server(folder, client, scope);
  for (const Tracked& file : folder.files) fetch(client, folder, file.base);
  const Counterparts counterparts(folder, scope);
  std::vector<Settlement> settlements;
  std::set<std::string> additions;
  for (const Local& local : survey(folder)) {
    if (!wanted(local)) continue;
    additions.insert(local.name);
    if (local.tracked == nullptr) continue;
    const Version& base = local.tracked->base;
    const Version theirs = counterparts.of(*local.tracked);
    local.tracked->incoming.reset();
    if (base.exists() && theirs.id == base.id && theirs.number == base.number) continue;
    fetch(client, folder, theirs);
    local.tracked->incoming = theirs;
    settlements.emplace_back(folder, local);
  }
  std::vector<Outcome> outcomes;
  carry_out(folder, std::move(settlements), outcomes);
  if (!outcomes.empty()) folder.save();

  std::vector<const Version*> arrivals;
  for (const auto& [id, version] : counterparts.unclaimed()) {
    if (wants_all_new || additions.contains(version->name)) arrivals.push_back(version);
  }
  bring_new_files(folder, client, arrivals, outcomes);
  std::ranges::sort(outcomes, {}, &Outcome::name);
  return outcomes;
}

}  // namespace

Client connect(WorkingFolder& folder, const Arguments& arguments) {
  if (arguments.has("repo")) {
    const std::optional<Access> access = find_access(*arguments.value("repo"));
    if (access) folder.url = access->url;
  }
  return connect(arguments, folder.url);
}

std::vector<Outcome> update_files(WorkingFolder& folder, Client& client, const Scope& scope,
                                  const std::function<bool(const Local&)>& wanted) {
  std::vector<Outcome> outcomes = bring(folder, client, scope, wanted, false);
  folder.save();
  return outcomes;
}

std::vector<Outcome> update_folder(WorkingFolder& folder, Client& client, const Scope& scope) {
  scope.refuse_clashes();
  std::vector<Outcome> outcomes = bring(
      folder, client, scope, [](const Local& /*local*/) { return true; }, true);
  // One that holds anything stays, and so does a file that has a directory's name.
  std::error_code ignored;
  for (const std::string& name : folder.directories | std::views::reverse) {
    if (!scope.directories.contains(name) && fs::is_directory(folder.root() / name))
      fs::remove(folder.root() / name, ignored);
  }
  for (const std::string& name : scope.directories) {
    if (!folder.directories.contains(name)) fs::create_directories(folder.root() / name, ignored);
  }
  fs::create_directories(folder.root() / scope.directory.text().substr(1), ignored);
  folder.directories = scope.directories;
  folder.revision = scope.revision;
  folder.save();
  return outcomes;
}

Outcome outcome_of(const Settlement& settlement) {
  const std::string& name = settlement.local.name;
  if (!settlement.is_clean()) return {"conflict", name, "", settlement.merged.conflicts, settlement.obstacle};
  if (settlement.target.empty() || settlement.target == name) return {settlement.action, name};
  return {settlement.action, settlement.target, name};
}

int print_outcomes(const std::vector<Outcome>& outcomes, const Arguments& arguments) {
  for (const Outcome& outcome : outcomes) {
    if (arguments.has("json")) {
      Json json = Json().set_text("action", outcome.action).set_text("name", outcome.name);
      if (!outcome.from.empty()) json.set_text("from", outcome.from);
      if (!outcome.obstacle.empty()) json.set_text("obstacle", outcome.obstacle);
      fmt::print("{}\n", json.set_objects("conflicts", as_json(outcome.conflicts)).dump());
      continue;
    }
    fmt::print("{:<9}{}\n", outcome.action,
               printable(outcome.from.empty() ? outcome.name : outcome.from + " -> " + outcome.name));
    if (!outcome.obstacle.empty()) fmt::print("  {}\n", printable(outcome.obstacle));
    print_conflicts(outcome.conflicts);
  }
  return static_cast<int>(std::ranges::count_if(outcomes, &Outcome::is_conflict));
}

}  // namespace samovar::cli
