#pragma once

#include <map>
#include <set>

#include "repo-server/store/editor.h"

namespace samovar::store {

/// Keeps calls whole when a commit moves or deletes transformations and jobs. A commit that does neither costs it no
/// query. It names nothing that the caller cannot read.
class Callers {
 public:
  /// The draft must have had all the commit's changes. `items` are those that they changed.
  Callers(Connection& sql, const auth::Access& access, const meta::NodeTypes& types, Draft& draft, Editor& editor,
          std::span<const Draft::Item* const> items);

  /// Rewrites the calls to and from what has moved, in the documents that the caller may read and write and has not
  /// sent. Returns whether it changed any. Throws a Fault.
  bool follow_moves();

  /// Adds the calls that the commit would leave dangling, and warns of those that cannot be followed or were never
  /// whole. `items` are all that have changed.
  void check(std::span<const Draft::Item* const> items, std::vector<Problem>& dangling, std::vector<Problem>& warnings);

 private:
  /// A call as the newest revision's outlines have it, which do not say how the callee is named.
  struct Stored {
    Id artifact = 0;
    meta::Path caller;
    std::string node;
    meta::Callee callee;
  };

  std::vector<Stored> find_stored(std::string_view column, std::span<const Value> values);
  void consider(const Stored& call, bool caller_moved);
  bool may_name_departed(const Stored& call) const;
  /// Where the call must be made to point, unless it can stay as it is.
  std::optional<meta::Path> new_callee(const meta::Callee& callee, const Draft::Item& caller);
  std::vector<Upload::Call> stored_calls(Id blob, const meta::Path& path);
  void check_calls(const Draft::Item& item, std::span<const Upload::Call> calls, std::vector<Problem>& dangling,
                   std::vector<Problem>& warnings);

  Connection& sql_;
  const auth::Access& access_;
  const meta::NodeTypes& types_;
  Draft& draft_;
  Editor& editor_;
  /// The transformations and jobs that are moved or deleted, by where they were.
  std::map<meta::Path, const Draft::Item*> departed_;
  /// The documents that may call one of them, or are one and call anything.
  std::set<Id> suspects_;
  /// A path and a message for each call that is built from variables.
  std::set<std::pair<std::string, std::string>> unfollowed_;
  /// The departed that are called from where the caller cannot read.
  std::set<meta::Path> called_unseen_;
};

}  // namespace samovar::store
