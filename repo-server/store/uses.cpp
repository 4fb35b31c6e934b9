#include "repo-server/store/uses.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "meta/text.h"
#include "repo-server/store/lineage.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/snapshot.h"

namespace samovar::store {
namespace {

using Kind = Thing::Kind;

constexpr std::string_view select_references =
    "select v.path, n.name, r.role, r.target, r.connection_name, v.bindings_id from {} "
    "left join sv_node n on n.blob_id = r.blob_id and n.ordinal = r.node_ordinal "
    "where v.blob_id = r.blob_id and v.revision <= ? and v.until_revision > ? and {}";

bool is_call(std::string_view its_role) { return its_role == "transformation" || its_role == "job"; }
bool is_write(std::string_view its_role) { return its_role.ends_with(" written") || its_role == role::variable_set; }
bool has_variable(std::string_view text) { return text.find("${") != text.npos || text.find("%%") != text.npos; }

Kind kind_of(std::string_view its_role) {
  if (is_call(its_role)) return Kind::artifact;
  if (its_role.starts_with("table")) return Kind::table;
  if (its_role.starts_with("file")) return Kind::file;
  return its_role == role::connection ? Kind::connection : Kind::variable;
}

/// With forward slashes, no `..`, and the artifact's own directory in place of a variable that stands for it.
std::string plain_file_name(std::string name, const meta::Path& artifact) {
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("file://")) name.erase(0, std::string_view("file://").size());
  const std::string_view variable = std::string_view(name).substr(0, name.find('}') + 1);
  if (variable.starts_with("${Internal.") && variable.ends_with(".Directory}")) {
    name.replace(0, variable.size(), artifact.parent().text() + "/");
  }
  return name.find("://") != std::string::npos ? name : std::filesystem::path(name).lexically_normal().string();
}

Thing thing_of(const Use& use) {
  const Kind kind = kind_of(use.role);
  if (kind != Kind::file && kind != Kind::artifact) return {kind, use.target};
  std::string name = plain_file_name(use.target, meta::Path(use.path));
  const std::string_view ending = use.role == "job" ? ".kjb" : ".ktr";
  if (kind == Kind::artifact && !meta::name_key(name).ends_with(ending)) name += ending;
  return {kind, name};
}

/// From the last part backwards, for as long as both have parts and neither has a variable.
bool may_be_same(const Thing& left, const Thing& right) {
  if (left.kind != right.kind) return false;
  if (left.kind == Kind::variable) return left.name == right.name;
  const std::string left_key = meta::name_key(left.name);
  const std::string right_key = meta::name_key(right.name);
  if (left.kind == Kind::connection) return left_key == right_key;
  const char separator = left.kind == Kind::table ? '.' : '/';
  std::vector<std::string_view> ours = meta::split(left_key, separator);
  std::vector<std::string_view> theirs = meta::split(right_key, separator);
  if (ours.back() != theirs.back()) return false;
  // A variable's name may hold the separator, so its last piece is all that shows.
  const auto is_open = [](std::string_view part) { return has_variable(part) || part.find('}') != part.npos; };
  do {
    ours.pop_back();
    theirs.pop_back();
    if (ours.empty() || theirs.empty() || is_open(ours.back()) || is_open(theirs.back())) return true;
  } while (ours.back() == theirs.back());
  return false;
}

/// Walks the references of one revision, breadth first.
class Graph {
 public:
  Graph(Connection& sql, const auth::Access& access, Revision revision, const UsesRequest& request)
      : sql_(sql), access_(access), request_(request), found_{revision} {}

  Uses explore(const std::optional<Version>& start) && {
    if (!start) {
      add_users(request_.thing, 1);
    } else if (const meta::Path path(start->path); path.kind() == meta::Kind::connection) {
      add_bound_users(*start);
    } else if (path.kind() == meta::Kind::file) {
      add_users({Kind::file, start->path}, 1);
      if (request_.downstream) reach(start->path, 0);
    } else if (request_.downstream) {
      reach(start->path, 0);
    } else {
      add_users({Kind::artifact, start->path}, 1);
    }
    for (; !pending_.empty() && !found_.truncated; pending_.pop_front()) {
      add_effects(pending_.front().first, pending_.front().second);
    }
    std::ranges::sort(found_.uses, {}, [](const Use& use) {
      return std::tie(use.depth, use.path, use.node, use.role, use.target, use.thing);
    });
    return std::move(found_);
  }

 private:
  struct Reference {
    Use use;
    Id bindings = 0;
  };

  std::vector<Reference> select(std::string_view tables, std::string_view condition, const Value& value) {
    std::vector<Reference> references;
    for (const Row& row : sql_.query(fmt::format(fmt::runtime(select_references), tables, condition),
                                     {found_.revision, found_.revision, value})) {
      const meta::Path path(row.text(0));
      const bool is_prose = path.kind() == meta::Kind::file && !path.key().ends_with(".sql");
      if (!access_.allows(auth::Right::read, path) || (is_prose && kind_of(row.text(2)) != Kind::variable)) continue;
      references.push_back({{path.text(), row.text(1), row.text(2), row.text(3), row.text(4)}, row.integer(5)});
    }
    return references;
  }

  std::vector<Reference> references_to(std::string_view its_role, std::string_view name) {
    return select("sv_reference r cross join sv_version v", "r.name_key = ?", Bytes{key_of_target(its_role, name)});
  }

  void add(Use use, const std::string& thing, std::int64_t depth) {
    if (std::ssize(found_.uses) == request_.limit) {
      found_.truncated = true;
      return;
    }
    use.thing = thing;
    use.depth = depth;
    found_.uses.push_back(std::move(use));
  }

  void add_user(Use use, const std::string& thing, std::int64_t depth) {
    if (request_.downstream && is_write(use.role)) return;
    if (request_.downstream) reach(use.path, depth);
    add(std::move(use), thing, depth);
  }

  void add_users(const Thing& thing, std::int64_t depth) {
    const std::string_view any_role = thing.kind == Kind::table ? role::table_read : role::file_read;
    std::vector<Reference> references = references_to(any_role, thing.name);
    if (thing.kind == Kind::artifact) {
      // A callee's file may be named without its ending.
      std::ranges::move(references_to(any_role, meta::Path(thing.name).stem()), std::back_inserter(references));
    }
    spellings_.try_emplace({thing.kind, meta::name_key(thing.name)}, thing.name);
    for (Reference& reference : references) {
      if (may_be_same(thing_of(reference.use), thing)) add_user(std::move(reference.use), thing.name, depth);
    }
  }

  /// A shared connection is used by what is bound to it, under whatever name.
  void add_bound_users(const Version& connection) {
    std::map<std::string, std::set<Id>> bindings_by_name;
    for (const Row& row :
         sql_.query("select name, id from sv_binding where connection_id = ?", {connection.artifact})) {
      bindings_by_name[meta::name_key(row.text(0))].insert(row.integer(1));
    }
    for (const auto& [name, bindings] : bindings_by_name) {
      for (Reference& reference : references_to(role::connection, name)) {
        if (reference.use.role != role::connection || !bindings.contains(reference.bindings)) continue;
        add_user(std::move(reference.use), connection.path, 1);
      }
    }
  }

  void reach(const std::string& path, std::int64_t depth) {
    if (reached_.insert(meta::name_key(path)).second) pending_.emplace_back(path, depth);
  }

  /// What an artifact writes, with its readers, and what it calls.
  void add_effects(const std::string& path, std::int64_t depth) {
    for (Reference& reference :
         select("sv_version v cross join sv_reference r", "v.place_id = (select id from sv_place where path_key = ?)",
                Bytes{meta::name_key(path)})) {
      const Thing thing = thing_of(reference.use);
      if (thing.kind != Kind::artifact && !reference.use.role.ends_with(" written")) continue;
      const auto [spelling, is_new] = spellings_.try_emplace({thing.kind, meta::name_key(thing.name)}, thing.name);
      add(std::move(reference.use), spelling->second, depth + 1);
      if (thing.kind == Kind::artifact) {
        reach(thing.name, depth + 1);
      } else if (is_new) {
        add_users(thing, depth + 2);
      }
    }
  }

  Connection& sql_;
  const auth::Access& access_;
  const UsesRequest& request_;
  Uses found_;
  std::set<std::string> reached_;
  std::deque<std::pair<std::string, std::int64_t>> pending_;
  std::map<std::pair<Kind, std::string>, std::string> spellings_;
};

}  // namespace

Uses find_uses(Repository& repository, const Caller& caller, const UsesRequest& request) {
  require_text("the name", request.thing.name, meta::max_path_bytes);
  if (request.thing.name.empty()) throw Refusal(Reason::bad_request, "the name is empty");
  const Snapshot snapshot(repository, caller, request.revision);
  UsesRequest plain = request;
  if (plain.thing.kind == Kind::file) plain.thing.name = plain_file_name(plain.thing.name, {});
  std::optional<Version> start;
  if (plain.thing.kind == Kind::artifact) start = snapshot.find(meta::Path(plain.thing.name));
  if (start && start->is_directory()) throw Refusal(Reason::bad_request, "{} is a directory", start->path);

  const auth::Access access = caller.access.in(snapshot.revision());
  Uses found;
  repository.database().read(
      [&](Connection& sql) { found = Graph(sql, access, snapshot.revision(), plain).explore(start); });
  return found;
}

}  // namespace samovar::store
