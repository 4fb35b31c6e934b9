#pragma once

#include <deque>
#include <map>
#include <set>

#include "repo-server/store/binder.h"
#include "repo-server/store/sealed_secrets.h"

namespace samovar::store {

/// The rules of the five actions. It applies them to a draft, and then stores the files that the draft still needs.
class Editor {
 public:
  Editor(Transaction& transaction, const auth::Access& access, const meta::NodeTypes& types, Draft& draft,
         const Commit::Header& header, std::span<const Commit::Step> steps);

  /// Throws a Fault, or Forbidden. The step must outlast the editor.
  void apply(Commit::Step& step);

  /// Writes into shared connections the copies that the puts chose to. Throws a Fault.
  void update_connections();
  /// Gives an item another file, which may have the placeholders of the one it has. Throws UserError, or a Fault.
  void rewrite(Draft::Item& item, std::string_view bytes, const std::string& source);

  /// With placeholders.
  std::string file_of(const Draft::Item& item) const;
  Binder& binder() { return binder_; }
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
  /// All but its bindings' id. `item` is what it replaces, or null.
  Content content_for(Commit::Step& step, const Draft::Item* item, const Bindings& bindings);
  Secrets secrets_in(const Draft::Item& item) const;
  /// The id of the upload's secrets: that of the item's if they are the same.
  Id secrets_of(Commit::Step& step, Id blob, const Draft::Item* item, const Bindings& bindings);
  /// `then` is for the revision in which `from` held the content.
  void guard_secrets(const Content& content, const auth::Access& then, const meta::Path& from,
                     const meta::Path& to) const;

  Transaction& transaction_;
  const auth::Access& access_;
  const meta::NodeTypes& types_;
  Draft& draft_;
  std::optional<Revision> base_;
  Binder binder_;
  std::deque<Commit::Step> rewrites_;
  std::map<std::string, Id> blob_ids_;
  std::set<Id> new_blobs_;
  std::set<Id> new_secrets_;
  std::map<const Draft::Item*, Put> puts_;
  std::int64_t unchanged_ = 0;
};

}  // namespace samovar::store
