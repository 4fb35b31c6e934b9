#pragma once

#include <map>
#include <set>

#include "repo-server/store/commit.h"
#include "repo-server/store/draft.h"

namespace samovar::store {

/// Why one change cannot be made. The draft is not to be saved after it, unless the change was a put or a mkdir.
struct Fault : std::runtime_error {
  template <typename... Arguments>
  Fault(std::string_view problem, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)), code(problem) {}

  std::string_view code;
};

/// The rules of the five actions. It applies them to a draft, and then stores the files that the draft still needs.
class Editor {
 public:
  Editor(Transaction& transaction, const auth::Access& access, Draft& draft, std::span<const Commit::Step> steps);

  /// Throws a Fault, or Forbidden. The step must outlast the editor.
  void apply(Commit::Step& step);

  /// The put that gave the item its content, or null.
  const Commit::Step* put_of(const Draft::Item& item) const;
  std::int64_t unchanged() const { return unchanged_; }

  void store_files(std::span<const Draft::Item* const> items);

 private:
  struct Put {
    const Commit::Step* step = nullptr;
    Content content;
  };

  void put(Commit::Step& step);
  void mkdir(const meta::Path& path);
  void move(const meta::Path& from, const meta::Path& to);
  void remove(const meta::Path& path, bool recursive);
  void restore(const Commit::Step& step);
  Draft::Item& revive(const Version& version);

  void check_base(const meta::Path& path, std::optional<Revision> base);
  Draft::Item& existing(const meta::Path& path);
  /// A free path as its existing parents spell it. Changes nothing.
  meta::Path spelt(const meta::Path& path);
  /// The same, after making the missing parents.
  meta::Path make_way(const meta::Path& path);
  /// The id of the upload's secrets: that of `earlier` if they are the same.
  Id secrets_of(Commit::Step& step, Id blob, const Content& earlier);
  void guard_secrets(const Content& content, const meta::Path& from, const meta::Path& to) const;

  Transaction& transaction_;
  const auth::Access& access_;
  Draft& draft_;
  std::map<std::string, Id> blob_ids_;
  std::set<Id> new_blobs_;
  std::set<Id> new_secrets_;
  std::map<const Draft::Item*, Put> puts_;
  std::int64_t unchanged_ = 0;
};

}  // namespace samovar::store
