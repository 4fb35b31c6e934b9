#include "repo-server/store/connection_users.h"

#include "repo-server/store/environments.h"
#include "repo-server/store/tags.h"

namespace samovar::store {
namespace {

using auth::Right;
using Item = Draft::Item;

class Losses {
 public:
  Losses(const auth::Access& access, Draft& draft) : access_(access), draft_(draft) {}

  /// `user` is what to call the thing at `path` in that revision.
  void add(Id connection, const meta::Path& path, std::string_view user, Revision revision = forever - 1) {
    const Item& lost = draft_.with_id(connection);
    const bool may_name = lost.existed() || access_.allows(Right::read, lost.path);
    const std::string name = may_name ? lost.path.text() : "a shared connection";
    if (access_.in(revision).allows(Right::read, path)) {
      lines_.emplace(path.text(), fmt::format("{} uses {}, which {}", user, name,
                                              lost.existed() ? "this commit deletes" : "has been deleted"));
    } else {
      lines_.emplace(may_name ? name : "/", fmt::format("{} is used from where you cannot read", name));
    }
  }

  std::vector<Problem> problems() const {
    std::vector<Problem> found;
    found.reserve(lines_.size());
    for (const auto& [path, message] : lines_) found.push_back({path, "dangling", message});
    return found;
  }

 private:
  const auth::Access& access_;
  Draft& draft_;
  std::set<std::pair<std::string, std::string>> lines_;
};

void add_environments(Losses& losses, Connection& sql, Draft& draft, const std::set<Id>& deleted,
                      std::span<const BoundVersion> bound) {
  std::set<std::string> followed;
  for (const Environment& environment : read_environments(sql)) {
    followed.insert(environment.tag);
    for (const Environment::Rule& rule : environment.rules) {
      if (!deleted.contains(rule.replacement)) continue;
      losses.add(rule.replacement, draft.with_id(environment.directory).path,
                 fmt::format("the environment '{}'", environment.name));
    }
  }
  for (const std::string& name : followed) {
    for (const TagMove& tag : tags_named(sql, name)) {
      for (const BoundVersion& version : bound) {
        if (tag.revision < version.from || tag.revision >= version.until) continue;
        if (!version.path.is_within(tag.directory)) continue;
        losses.add(version.connection, version.path, fmt::format("{}@{}", version.path.text(), tag.name), tag.revision);
      }
    }
  }
}

}  // namespace

std::vector<Problem> find_lost_connections(Connection& sql, const auth::Access& access, Draft& draft, Binder& binder,
                                           std::span<const Item* const> items) {
  std::set<Id> deleted;
  std::set<const Item*> users;
  for (const Item* item : items) {
    if (!item->exists && item->is(meta::Kind::connection)) deleted.insert(item->artifact);
    if (item->content.bindings != item->stored().bindings) users.insert(item);
  }
  Losses losses(access, draft);
  if (!deleted.empty()) {
    const std::vector<BoundVersion> bound = versions_bound_to(sql, std::vector<Value>(deleted.begin(), deleted.end()));
    for (const BoundVersion& version : bound) {
      if (version.until == forever) users.insert(&draft.with_id(version.artifact));
    }
    add_environments(losses, sql, draft, deleted, bound);
  }
  for (const Item* item : users) {
    if (!item->exists) continue;
    for (const Binding& binding : binder.bindings(item->content.bindings)) {
      if (binding.connection == 0 || draft.with_id(binding.connection).exists) continue;
      const Binding* before = find_binding(binder.bindings(item->stored().bindings), binding.name);
      if (deleted.contains(binding.connection) || before == nullptr || before->connection != binding.connection) {
        losses.add(binding.connection, item->path, item->path.text());
      }
    }
  }
  return losses.problems();
}

}  // namespace samovar::store
