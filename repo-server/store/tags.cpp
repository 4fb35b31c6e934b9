#include "repo-server/store/tags.h"

#include <algorithm>
#include <ctime>

#include "meta/release_name.h"
#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/environments.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/versions.h"

namespace samovar::store {
namespace {

using auth::Right;
using Action = TagRequest::Action;

constexpr std::size_t max_message_bytes = 4096;
constexpr std::string_view existing = "sv_tag t cross join sv_tag_move m where m.id = t.move_id";

std::vector<TagMove> select_moves(Connection& sql, std::string_view from, std::initializer_list<Value> parameters) {
  const Rows rows = sql.query(
      fmt::format(
          "select m.id, m.name, m.directory, m.action, m.revision, m.back_id, m.author, m.moved_at, m.message from {}",
          from),
      parameters);
  std::vector<TagMove> moves;
  moves.reserve(rows.size());
  for (const Row& row : rows) {
    moves.push_back({row.integer(0), row.text(1), meta::Path(row.text(2)), row.text(3), row.integer(4), row.integer(5),
                     row.text(6), row.integer(7), row.text(8)});
  }
  return moves;
}

Refusal no_such_tag(std::string_view name, const meta::Path& directory) {
  return {Reason::not_found, "{} has no tag '{}'", directory.text(), name};
}

bool is_followed(Connection& sql, const std::string& key) {
  return std::ranges::any_of(read_environments(sql),
                             [&](const Environment& environment) { return meta::name_key(environment.tag) == key; });
}

/// All but its id, and who made it when and why. `last` is null if the tag does not exist.
TagMove next_move(Transaction& transaction, const TagRequest& request, const TagMove* last) {
  if (request.action == Action::set) {
    const Revision revision = request.revision.value_or(transaction.head());
    require_revision(revision, transaction.head());
    const std::optional<Version> directory = find_version(transaction.sql(), request.directory, revision);
    if (!directory || !directory->is_directory()) {
      throw Refusal(Reason::not_found, "{} is not a directory in revision {}", request.directory.text(), revision);
    }
    return {0, request.name, meta::Path(directory->path), "set", revision, last != nullptr ? last->id : 0};
  }
  if (last == nullptr) throw no_such_tag(request.name, request.directory);
  if (request.action == Action::remove) return {0, last->name, last->directory, "removed", last->revision};
  if (last->back == 0) {
    throw Refusal(Reason::conflict, "the tag '{}' has nothing to go back to before revision {}", last->name,
                  last->revision);
  }
  const TagMove earlier = select_moves(transaction.sql(), "sv_tag_move m where m.id = ?", {last->back}).at(0);
  return {0, last->name, last->directory, "rolled back", earlier.revision, earlier.back};
}

}  // namespace

void require_release_name(std::string_view what, std::string_view name) {
  if (meta::is_release_name(name) && !meta::find_invalid_utf8(name)) return;
  throw Refusal(Reason::bad_request,
                "'{:.80}' cannot name {}: use up to 64 letters, digits, '_' and '-', and dots before digits, as in "
                "'prod' or 'v1.2'",
                name, what);
}

std::vector<TagMove> tags_named(Connection& sql, std::string_view name) {
  return select_moves(sql, fmt::format("{} and t.name_key = ?", existing), {Bytes{meta::name_key(name)}});
}

Revision resolve_revision(Repository& repository, const Caller& caller, const meta::Path& path, std::string_view text) {
  if (const std::optional<Revision> number = meta::parse_integer<Revision>(text)) return *number;
  require_release_name("a revision", text);
  std::vector<TagMove> tags;
  repository.database().read([&](Connection& sql) { tags = tags_named(sql, text); });
  std::erase_if(tags, [&](const TagMove& tag) { return !path.is_within(tag.directory); });
  if (tags.empty()) {
    caller.access.require_way(path);
    throw Refusal(Reason::bad_request, "there is no tag '{}' at or above {}", text, path.text());
  }
  return std::ranges::max(tags, {}, [](const TagMove& tag) { return tag.directory.key().size(); }).revision;
}

std::vector<TagMove> list_tags(Repository& repository, const Caller& caller, const meta::Path& path) {
  std::vector<TagMove> tags;
  repository.database().read([&](Connection& sql) { tags = select_moves(sql, existing, {}); });
  std::erase_if(tags, [&](const TagMove& tag) {
    return !caller.access.allows(Right::read, tag.directory) ||
           (!tag.directory.is_within(path) && !path.is_within(tag.directory));
  });
  std::ranges::sort(tags, {}, [](const TagMove& tag) { return std::tie(tag.directory.key(), tag.name); });
  return tags;
}

std::vector<TagMove> tag_history(Repository& repository, const Caller& caller, std::string_view name,
                                 const meta::Path& directory) {
  require_release_name("a tag", name);
  caller.access.require(Right::read, directory);
  std::vector<TagMove> moves;
  repository.database().read([&](Connection& sql) {
    moves = select_moves(sql, "sv_tag_move m where m.name_key = ? and m.directory_key = ? order by m.id desc",
                         {Bytes{meta::name_key(name)}, Bytes{directory.key()}});
  });
  if (moves.empty()) throw no_such_tag(name, directory);
  return moves;
}

TagMove move_tag(Repository& repository, const Caller& caller, const TagRequest& request) {
  require_release_name("a tag", request.name);
  require_text("the message", request.message, max_message_bytes);
  caller.access.require(Right::read, request.directory);
  caller.access.require(Right::write, request.directory);
  const std::string key = meta::name_key(request.name);
  TagMove made;
  repository.transact([&](Transaction& transaction) {
    Connection& sql = transaction.sql();
    if (!caller.access.allows(Right::admin, request.directory) && is_followed(sql, key)) {
      throw auth::Forbidden(
          fmt::format("an environment follows the tag '{}', so moving it needs the right 'admin' on {}", request.name,
                      request.directory.text()));
    }
    const std::vector<TagMove> tags = tags_named(sql, request.name);
    const auto found = std::ranges::find(tags, request.directory, &TagMove::directory);
    const TagMove* last = found != tags.end() ? &*found : nullptr;
    made = next_move(transaction, request, last);
    if (request.action == Action::set && last != nullptr && last->revision == made.revision) {
      made = *last;
      return;
    }
    made.id = transaction.new_id();
    made.author = caller.access.user();
    made.time = std::time(nullptr);
    made.message = request.message;
    sql.query(
        "insert into sv_tag_move (id, name, name_key, directory, directory_key, action, revision, back_id, author, "
        "moved_at, message) values (?,?,?,?,?,?,?,?,?,?,?)",
        {made.id, made.name, Bytes{key}, made.directory.text(), Bytes{made.directory.key()}, made.action, made.revision,
         or_null(made.back), made.author, made.time, made.message});
    if (last != nullptr) sql.query("delete from sv_tag where name_key = ? and move_id = ?", {Bytes{key}, last->id});
    if (request.action != Action::remove) {
      sql.query("insert into sv_tag (name_key, move_id) values (?,?)", {Bytes{key}, made.id});
    }
    audit(sql, caller,
          {"tag.move", made.directory.text(), fmt::format("{} {}", made.name, made.action), made.revision});
  });
  return made;
}

}  // namespace samovar::store
