#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "repo-server/store/versions.h"

namespace samovar::store {

/// What a version holds. All is 0 for a directory.
struct Content {
  Id blob = 0;
  std::int64_t size = 0;
  Id secrets = 0;
  Id bindings = 0;

  bool operator==(const Content&) const = default;
};

inline Content content_of(const Version& version) {
  return {version.blob, version.size, version.secrets, version.bindings};
}

/// The newest tree as a commit changes it, in memory, loaded as far as it is looked at. However often an artifact is
/// touched, it gets one new version, or none if it ends as it began. Checks no rights and no rules.
class Draft {
 public:
  /// An artifact or directory. It stays at its address while the draft lasts.
  struct Item {
    bool is_directory() const { return kind == directory_kind; }
    bool is(meta::Kind wanted) const { return kind == meta::name_of(wanted); }
    bool is_runnable() const { return is(meta::Kind::transformation) || is(meta::Kind::job); }

    /// Before this commit.
    bool existed() const { return last && !last->is_gone(); }
    Content stored() const { return last ? content_of(*last) : Content(); }
    bool has_new_file() const { return content.blob != stored().blob; }

    Id artifact = 0;
    std::string kind;
    meta::Path path;
    Content content;
    bool exists = true;
    bool restored = false;
    std::optional<Version> last;  ///< As stored. Empty for what is new.
  };

  explicit Draft(Transaction& transaction) : transaction_(transaction) {}

  /// Fetches these paths and their parents together, to spare a query for each.
  void load(std::span<const meta::Path> paths);

  Item* at(const meta::Path& path);
  /// Wherever it is now, and even if it is deleted.
  Item& with_id(Id artifact);
  /// All below a directory, parents first.
  std::vector<Item*> below(const meta::Path& directory);

  /// Before this commit: the last revision that changed anything at or below the path, and whether it was in use.
  Revision changed_in(const meta::Path& path) { return place(path).changed_in; }
  bool was_taken(const meta::Path& path) { return place(path).stored.has_value(); }

  /// The path must be free, and its parent a directory.
  Item& add(const meta::Path& path, std::string_view kind);
  /// The same, for an item that has been removed.
  void put_back(Item& item, const meta::Path& path);
  void remove(Item& item);

  /// The items that need a new version, by path.
  std::vector<const Item*> changed() const;
  /// The stored artifacts among them, and the stored directories that they leave, enter or lie in.
  std::vector<Id> affected_by(std::span<const Item* const> items) const;
  /// Writes their versions.
  std::vector<Version> save(std::span<const Item* const> items, Revision revision);

 private:
  struct Place {
    std::optional<Id> id;
    Revision changed_in = 0;
    std::optional<Id> stored;  ///< The artifact that was here before this commit.
    Item* item = nullptr;
  };

  Place& place(const meta::Path& path);
  void save_places(std::span<const Item* const> items, Revision revision);

  Transaction& transaction_;
  std::map<std::string, Place, std::less<>> places_;
  std::map<Id, Item> items_;
};

}  // namespace samovar::store
