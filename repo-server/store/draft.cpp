#include "repo-server/store/draft.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "repo-server/store/sql/inserter.h"

namespace samovar::store {
namespace {

/// The root is its own parent.
std::string_view parent_key(std::string_view key) { return key.substr(0, std::max<std::size_t>(key.rfind('/'), 1)); }

Draft::Item item_of(const Version& version) {
  return {version.artifact, version.kind, meta::Path(version.path), content_of(version), !version.is_gone(), false,
          version};
}

Version next_version(const Draft::Item& item) {
  Version version{.artifact = item.artifact, .number = item.last ? item.last->number + 1 : 1, .kind = item.kind};
  if (!item.exists) {
    version.action = "deleted";
    version.path = item.last->path;
    return version;
  }
  version.path = item.path.text();
  if (item.existed() && item.last->path != version.path) version.moved_from = item.last->path;
  version.action = item.restored ? "restored" : !item.last ? "added" : version.moved_from.empty() ? "changed" : "moved";
  version.blob = item.content.blob;
  version.size = item.content.size;
  version.secrets = item.content.secrets;
  version.bindings = item.content.bindings;
  return version;
}

/// The key of each place that changes, and whether it counts as a directory. Parents sort first.
std::map<std::string, bool> places_touched(std::span<const Draft::Item* const> items) {
  std::map<std::string, bool> touched;
  const auto touch = [&](std::string_view key, bool is_directory) {
    touched[std::string(key)] |= is_directory;
    while (key != "/") touched[std::string(key = parent_key(key))] = true;
  };
  for (const Draft::Item* item : items) {
    if (item->exists) touch(item->path.key(), item->is_directory());
    if (item->existed()) touch(meta::Path(item->last->path).key(), item->is_directory());
  }
  return touched;
}

}  // namespace

void Draft::load(std::span<const meta::Path> paths) {
  std::vector<Value> keys;
  for (const meta::Path& path : paths) {
    for (std::string_view key = path.key(); !places_.contains(key); key = parent_key(key)) {
      keys.emplace_back(Bytes{places_.emplace(key, Place()).first->first});
    }
  }
  static const std::string statement = fmt::format(
      "select {}, p.id, p.path_key, p.changed_in from sv_place p "
      "left join sv_version v on v.place_id = p.id and v.until_revision = {} "
      "left join sv_revision r on r.revision = v.revision where p.path_key in",
      Version::columns, forever);
  for (const Row& row : transaction_.sql().query_in(statement, keys)) {
    constexpr std::size_t first = Version::column_count;
    Place& found = places_.at(row.text(first + 1)) = {row.integer(first), row.integer(first + 2)};
    if (row.is_null(0)) continue;
    const Version version = Version::from(row);
    found.stored = version.artifact;
    found.item = &items_.emplace(version.artifact, item_of(version)).first->second;
  }
}

Draft::Place& Draft::place(const meta::Path& path) {
  load({&path, 1});
  return places_.at(path.key());
}

Draft::Item* Draft::at(const meta::Path& path) { return place(path).item; }

Draft::Item& Draft::with_id(Id artifact) {
  if (const auto found = items_.find(artifact); found != items_.end()) return found->second;
  Item item = item_of(last_version(transaction_.sql(), artifact));
  return item.exists ? *at(item.path) : items_.emplace(artifact, std::move(item)).first->second;
}

std::vector<Draft::Item*> Draft::below(const meta::Path& directory) {
  std::vector<meta::Path> stored;
  for (const Version& version :
       list_versions(transaction_.sql(), directory, transaction_.head(), {.recursive = true})) {
    stored.emplace_back(version.path);
  }
  load(stored);
  const std::string prefix = directory.is_root() ? "/" : directory.key() + "/";
  std::vector<Item*> found;
  for (auto next = places_.upper_bound(prefix); next != places_.end() && next->first.starts_with(prefix); ++next) {
    if (next->second.item != nullptr) found.push_back(next->second.item);
  }
  return found;
}

Draft::Item& Draft::add(const meta::Path& path, std::string_view kind) {
  const Id artifact = transaction_.new_id();
  Item& item = items_[artifact] = {artifact, std::string(kind)};
  put_back(item, path);
  return item;
}

void Draft::put_back(Item& item, const meta::Path& path) {
  item.path = path;
  item.exists = true;
  place(path).item = &item;
}

void Draft::remove(Item& item) {
  place(item.path).item = nullptr;
  item.exists = false;
}

std::vector<const Draft::Item*> Draft::changed() const {
  std::vector<const Item*> found;
  for (const auto& [artifact, item] : items_) {
    if (item.exists != item.existed() ||
        (item.exists && (item.path.text() != item.last->path || item.content != item.stored()))) {
      found.push_back(&item);
    }
  }
  std::ranges::sort(found, {},
                    [](const Item* item) { return std::tie(item->path.key(), item->exists, item->artifact); });
  return found;
}

std::vector<Id> Draft::affected_by(std::span<const Item* const> items) const {
  std::vector<Id> artifacts;
  for (const auto& [key, is_directory] : places_touched(items)) {
    if (const std::optional<Id> stored = places_.at(key).stored) artifacts.push_back(*stored);
  }
  return artifacts;
}

std::vector<Version> Draft::save(std::span<const Item* const> items, Revision revision) {
  save_places(items, revision);
  std::vector<Value> ended;
  for (const Item* item : items) {
    if (item->existed()) ended.emplace_back(item->last->id);
  }
  transaction_.sql().query_in("update sv_version set until_revision = ? where id in", ended, {revision});

  Inserter rows(transaction_.sql(),
                "sv_version (id, artifact_id, number, revision, until_revision, place_id, action, kind, path, "
                "moved_from, blob_id, size, secrets_id, bindings_id)");
  std::vector<Version> versions;
  for (const Item* item : items) {
    Version& made = versions.emplace_back(next_version(*item));
    made.id = transaction_.new_id();
    made.revision = revision;
    rows.add({made.id, made.artifact, made.number, revision, item->exists ? forever : revision,
              item->exists ? Value(*place(item->path).id) : nullptr, made.action, made.kind, made.path,
              made.moved_from.empty() ? nullptr : Value(made.moved_from), or_null(made.blob), made.size,
              or_null(made.secrets), or_null(made.bindings)});
  }
  rows.flush();
  return versions;
}

void Draft::save_places(std::span<const Item* const> items, Revision revision) {
  Inserter added(transaction_.sql(), "sv_place (id, parent_id, path_key, changed_in)");
  Inserter directories(transaction_.sql(), "sv_directory_change (place_id, revision)");
  std::vector<Value> known;
  for (const auto& [key, is_directory] : places_touched(items)) {
    std::optional<Id>& id = places_.at(key).id;
    if (id) {
      known.emplace_back(*id);
    } else {
      id = transaction_.new_id();
      added.add({*id, *places_.find(parent_key(key))->second.id, Bytes{key}, revision});
    }
    if (is_directory) directories.add({*id, revision});
  }
  added.flush();
  directories.flush();
  transaction_.sql().query_in("update sv_place set changed_in = ? where id in", known, {revision});
}

}  // namespace samovar::store
