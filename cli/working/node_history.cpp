#include "cli/working/node_history.h"

#include <algorithm>

#include "cli/working/folder.h"
#include "engine/runtime/registry.h"
#include "meta/document.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

using Action = meta::Change::Action;

/// By the keys of the nodes' names.
std::map<std::string, std::vector<meta::Change>> changes_of_nodes(std::vector<meta::Change> changes) {
  std::map<std::string, std::vector<meta::Change>> found;
  for (meta::Change& change : changes) {
    const meta::Subject subject = change.site.subject;
    if (subject == meta::Subject::step || subject == meta::Subject::entry || subject == meta::Subject::error_handling) {
      found[meta::name_key(change.site.name)].push_back(std::move(change));
    }
  }
  return found;
}

std::set<std::string> keys_of_nodes(const std::string& bytes, const std::string& path) {
  std::set<std::string> keys;
  if (bytes.empty()) return keys;
  const meta::Document document(bytes, path);
  for (const meta::Node& node : document.nodes()) keys.insert(meta::name_key(node.name));
  return keys;
}

}  // namespace

NodeHistory::Target::Target(const Arguments& arguments) : query(Place(arguments.operand(0)).query(arguments)) {
  if (arguments.operand(0).starts_with('/') || !WorkingFolder::find()) return;
  const WorkingFolder folder = WorkingFolder::open();
  server = folder.url;
  const std::string name = folder.name_of(arguments.operand(0));
  for (const Tracked& file : folder.files) {
    if (file.base.name == name) query = {{"path", file.base.path.text()}};
  }
}

NodeHistory::NodeHistory(const Arguments& arguments)
    : target_(arguments),
      client_(connect(arguments, target_.server)),
      commits_(client_.newest("/history", "commits", target_.query).items),
      path_(target_.query.at("path")) {
  std::erase_if(commits_, [](const Json& commit) { return commit.object("change").text("action") == "deleted"; });
  const std::string kind = commits_.empty() ? "" : commits_.front().object("change").text("kind");
  if (kind != "transformation" && kind != "job") throw UserError("{} is not a transformation or a job", path_);
  newest_ = bytes_at(commits_.front());
  const meta::Document document(newest_, path_);
  for (const meta::Node& node : document.nodes()) {
    if (node.copy == 0) nodes_.push_back({std::string(node.name), std::string(node.type)});
  }
}

std::string NodeHistory::bytes_at(const Json& commit) {
  const std::string revision = std::to_string(commit.number("revision"));
  return client_.content({{"path", commit.object("change").text("path")}, {"revision", revision}}).bytes;
}

void NodeHistory::walk(const std::vector<std::string>& names, const Visitor& visit) {
  // The newest names, by the keys of the names in the version at hand.
  std::map<std::string, std::string> followed;
  const std::set<std::string> newest_keys = keys_of_nodes(newest_, path_);
  for (const std::string& name : names) {
    if (!newest_keys.contains(meta::name_key(name))) throw UserError("{} has no step or entry '{}'", path_, name);
    followed[meta::name_key(name)] = name;
  }
  std::string newer = newest_;
  for (std::size_t index = 0; index < commits_.size() && !followed.empty(); ++index) {
    const bool is_oldest = index + 1 == commits_.size();
    // The versions before it are in a directory that the user may not read.
    if (is_oldest && commits_[index].object("change").number("version") > 1) return;
    std::string older = is_oldest ? "" : bytes_at(commits_[index + 1]);
    auto changes = changes_of_nodes(meta::diff({older, path_}, {newer, path_}, engine::Registry::instance()));
    const std::set<std::string> older_keys = keys_of_nodes(older, path_);
    for (const auto& [key, name] : std::exchange(followed, {})) {
      const std::vector<meta::Change>& own = changes[key];
      if (!own.empty() && !visit(name, commits_[index], own)) continue;
      const auto rename = std::ranges::find(own, Action::renamed, &meta::Change::action);
      const std::string older_key = rename != own.end() ? meta::name_key(rename->before) : key;
      if (older_keys.contains(older_key)) followed[older_key] = name;
    }
    newer = std::move(older);
  }
}

}  // namespace samovar::cli
