#include "repo-server/store/callers.h"

#include <algorithm>

#include "meta/error.h"
#include "meta/retarget.h"
#include "meta/text.h"
#include "repo-server/store/lineage.h"

namespace samovar::store {
namespace {

using auth::Right;
using Item = Draft::Item;
using Outcome = meta::Resolution::Outcome;

constexpr std::size_t npos = std::string_view::npos;
/// Every variable that stands for a document's own directory has this in its name.
constexpr std::string_view internal = "Internal.";

/// The deepest directory that is certain to hold whatever a name with variables stands for.
meta::Path fixed_part(const meta::Callee& callee, const meta::Path& caller) {
  meta::Path directory;
  for (std::size_t slash = callee.name.find('/'); slash != npos; slash = callee.name.find('/', slash + 1)) {
    const meta::Callee probe{.kind = callee.kind, .name = callee.name.substr(0, slash + 1) + "any"};
    const std::optional<meta::Path> path = meta::resolve(probe, caller).path;
    if (!path) break;
    directory = path->parent();
  }
  return directory;
}

}  // namespace

Callers::Callers(Connection& sql, const auth::Access& access, const meta::NodeTypes& types, Draft& draft,
                 Editor& editor, std::span<const Item* const> items)
    : sql_(sql), access_(access), types_(types), draft_(draft), editor_(editor) {
  std::set<std::string> keys{key_of_target("job", "${ANY}")};
  std::vector<Value> moved_versions;
  for (const Item* item : items) {
    if (!item->is_runnable() || !item->existed() || (item->exists && item->path.text() == item->last->path)) continue;
    const meta::Path old(item->last->path);
    departed_.emplace(old, item);
    keys.insert({key_of_target(item->kind, old.name()), key_of_target(item->kind, old.stem())});
    if (item->exists && item->path.parent() != old.parent()) moved_versions.emplace_back(item->last->id);
  }
  if (departed_.empty()) return;

  std::vector<Value> names;
  names.reserve(keys.size());
  for (const std::string& key : keys) names.emplace_back(Bytes{key});
  for (const Stored& call : find_stored("f.name_key", names)) consider(call, false);
  for (const Stored& call : find_stored("v.id", moved_versions)) consider(call, true);
}

std::vector<Callers::Stored> Callers::find_stored(std::string_view column, std::span<const Value> values) {
  const std::string statement = fmt::format(
      "select v.artifact_id, v.path, n.name, f.role, f.target from {} cross join sv_node n "
      "where v.blob_id = f.blob_id and v.until_revision = {} and v.kind in ('transformation', 'job') "
      "and f.role in ('transformation', 'job') and n.blob_id = f.blob_id and n.ordinal = f.node_ordinal and {} in",
      column.starts_with("v.") ? "sv_version v cross join sv_reference f" : "sv_reference f cross join sv_version v",
      forever, column);
  std::vector<Stored> calls;
  for (const Row& row : sql_.query_in(statement, values)) {
    const meta::Kind kind = row.text(3) == "job" ? meta::Kind::job : meta::Kind::transformation;
    calls.push_back({row.integer(0), meta::Path(row.text(1)), row.text(2), {.kind = kind, .name = row.text(4)}});
  }
  return calls;
}

void Callers::consider(const Stored& call, bool caller_moved) {
  const std::string& target = call.callee.name;
  const meta::Resolution found = meta::resolve(call.callee, call.caller);
  const bool is_relative = target.find(internal) != npos;
  if (found.outcome != Outcome::variable) {
    // A name that holds a whole path is outlined behind the directory that it overrides.
    const bool is_unclear = target.find(internal, 3) != npos;
    if (is_unclear || (caller_moved && is_relative) || (found.path && departed_.contains(*found.path))) {
      suspects_.insert(call.artifact);
    }
    return;
  }
  if (!(caller_moved && is_relative) && !may_name_departed(call)) return;
  const Item& item = draft_.with_id(call.artifact);
  if (!item.exists || !access_.allows(Right::read, item.path)) return;
  unfollowed_.emplace(item.path.text(),
                      fmt::format("{}: '{}' calls {}, which is built from variables; check it by hand",
                                  item.path.text(), call.node, target));
}

bool Callers::may_name_departed(const Stored& call) const {
  const meta::Path directory = fixed_part(call.callee, call.caller);
  const std::string pattern = meta::name_key(call.callee.name.substr(call.callee.name.find_last_of("/\\") + 1));
  const std::string head = pattern.substr(0, pattern.find_first_of("$%"));
  const std::string tail = pattern.substr(pattern.find_last_of("}%") + 1);
  const std::string with_ending = tail + std::string(meta::extension_of(call.callee.kind));
  for (auto next = departed_.lower_bound(directory);
       next != departed_.end() && next->first.key().starts_with(directory.key()); ++next) {
    const meta::Path& path = next->first;
    const std::string_view name = std::string_view(path.key()).substr(path.key().rfind('/') + 1);
    if (path.is_within(directory) && path.kind() == call.callee.kind && name.starts_with(head) &&
        (name.ends_with(tail) || name.ends_with(with_ending))) {
      return true;
    }
  }
  return false;
}

bool Callers::follow_moves() {
  if (std::ranges::none_of(departed_, [](const auto& entry) { return entry.second->exists; })) return false;
  bool has_rewritten = false;
  for (const Id artifact : suspects_) {
    Item& item = draft_.with_id(artifact);
    if (!item.exists || item.has_new_file()) continue;
    if (!access_.allows(Right::read, item.path) || !access_.allows(Right::write, item.path)) continue;
    const meta::Document document(editor_.file_of(item), item.path.text());
    std::vector<meta::Edit> edits;
    for (const meta::Call& call : meta::find_calls(document, types_)) {
      if (const std::optional<meta::Path> callee = new_callee(call.callee, item)) {
        std::ranges::move(meta::retarget(call, item.path, *callee), std::back_inserter(edits));
      }
    }
    if (edits.empty()) continue;
    try {
      editor_.rewrite(item, document.xml().edited(std::move(edits)), item.path.text());
    } catch (const UserError& error) {
      throw Fault("malformed", "the calls in {} cannot be rewritten: {}", item.path.text(), error.what());
    }
    has_rewritten = true;
  }
  return has_rewritten;
}

std::optional<meta::Path> Callers::new_callee(const meta::Callee& callee, const Item& caller) {
  std::optional<meta::Path> before = meta::resolve(callee, meta::Path(caller.last->path)).path;
  if (!before) return std::nullopt;
  const std::optional<meta::Path> now = meta::resolve(callee, caller.path).path;
  const auto departed = departed_.find(*before);
  if (departed != departed_.end() && departed->second->exists) {
    const meta::Path& moved_to = departed->second->path;
    if (moved_to == *before) return moved_to;  // Only its spelling is new.
    const bool is_replaced = now == before && draft_.at(*before) != nullptr;
    return now == moved_to || is_replaced ? std::nullopt : std::optional(moved_to);
  }
  if (now == before) return std::nullopt;
  // Whether it is rewritten must not tell what exists where the caller cannot read.
  if (!access_.allows(Right::read, *before) || draft_.at(*before) != nullptr) return before;
  const bool is_left_dangling = departed != departed_.end() && (!now || draft_.at(*now) == nullptr);
  return is_left_dangling ? before : std::nullopt;
}

std::vector<Upload::Call> Callers::stored_calls(Id blob, const meta::Path& path) {
  return calls_of(meta::Document(read_blobs(sql_, {&blob, 1}).at(blob), path.text()), path, types_);
}

void Callers::check(std::span<const Item* const> items, std::vector<Problem>& dangling,
                    std::vector<Problem>& warnings) {
  std::vector<const Item*> callers;
  std::vector<meta::Path> callees;
  for (const Item* item : items) {
    if (!item->exists || !item->is_runnable() || !item->has_new_file()) continue;
    callers.push_back(item);
    if (const Commit::Step* step = editor_.put_of(*item)) {
      for (const Upload::Call& call : step->upload->calls) callees.push_back(call.callee);
    }
  }
  draft_.load(callees);
  for (const Id artifact : suspects_) {
    if (const Item& item = draft_.with_id(artifact); item.exists && !item.has_new_file()) callers.push_back(&item);
  }
  for (const Item* item : callers) {
    if (const Commit::Step* step = editor_.put_of(*item)) {
      check_calls(*item, step->upload->calls, dangling, warnings);
    } else {
      check_calls(*item, stored_calls(item->content.blob, item->path), dangling, warnings);
    }
  }
  for (const meta::Path& callee : called_unseen_) {
    dangling.push_back(
        {callee.text(), "dangling", fmt::format("{} is called from where you cannot read", callee.text())});
  }
  for (const auto& [path, message] : unfollowed_) warnings.push_back({path, "variable_call", message});
}

void Callers::check_calls(const Item& item, std::span<const Upload::Call> calls, std::vector<Problem>& dangling,
                          std::vector<Problem>& warnings) {
  const Commit::Step* step = editor_.put_of(item);
  std::optional<std::set<meta::Path>> earlier;
  const auto was_called_before = [&](const meta::Path& callee) {
    if (!earlier && item.existed()) {
      earlier.emplace();
      for (const Upload::Call& call : stored_calls(item.last->blob, meta::Path(item.last->path))) {
        earlier->insert(call.callee);
      }
    }
    return earlier && earlier->contains(callee);
  };
  for (const Upload::Call& call : calls) {
    if (draft_.at(call.callee) != nullptr) continue;
    const auto problem = [&](std::string_view code, std::string_view state) {
      return Problem{item.path.text(), std::string(code),
                     fmt::format("{}:{}: '{}' calls {}, which {}", step != nullptr ? step->source() : item.path.text(),
                                 call.line, call.node, call.callee.text(), state)};
    };
    if (const auto departed = departed_.find(call.callee); departed != departed_.end()) {
      if (step == nullptr && !access_.allows(Right::read, item.path)) {
        called_unseen_.insert(departed->first);
      } else {
        dangling.push_back(problem("dangling", departed->second->exists ? "this commit moves" : "this commit deletes"));
      }
    } else if (item.has_new_file() && access_.allows(Right::read, call.callee)) {
      if (draft_.changed_in(call.callee) > 0 && !was_called_before(call.callee)) {
        dangling.push_back(problem("dangling", "has been moved or deleted"));
      } else {
        warnings.push_back(problem("missing_callee", "is not in the repository"));
      }
    }
  }
}

}  // namespace samovar::store
