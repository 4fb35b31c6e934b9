#pragma once

#include <functional>
#include <map>
#include <set>

#include "repo-server/store/bindings.h"
#include "repo-server/store/commit.h"
#include "repo-server/store/draft.h"

namespace samovar::store {

/// Decides, for the documents that one commit puts, which connections are shared ones. docs/connections.md has the
/// rules. A connection that the caller cannot read counts as not being there.
class Binder {
 public:
  /// A copy that is to be written into a shared connection.
  struct Update {
    Draft::Item* shared = nullptr;
    const Upload::Embedded* copy = nullptr;
    const Commit::Step* step = nullptr;
  };

  struct Decision {
    Bindings bindings;
    std::vector<Update> updates;
    std::vector<Problem> warnings;
  };

  /// Gives an item's file, with placeholders.
  using Reader = std::function<std::string(const Draft::Item&)>;

  Binder(Transaction& transaction, const auth::Access& access, Draft& draft, const Commit::Header& header,
         std::span<const Commit::Step> steps, Reader read);

  /// `earlier` is the set of the version that the put replaces. Changes nothing. Throws a Fault, or Forbidden.
  Decision decide(const Commit::Step& step, Id earlier);
  /// Returns the set's id, which is `earlier` if nothing has changed.
  Id accept(Decision decision, Id earlier);

  const Bindings& bindings(Id id);
  /// By the shared connection's artifact.
  const std::map<Id, Update>& updates() const { return updates_; }
  const std::vector<Problem>& warnings() const { return warnings_; }

  /// Inserts the new sets that these items have.
  void store(std::span<const Draft::Item* const> items);

 private:
  /// One connection of one document.
  struct Question {
    const Commit::Step& step;
    const Upload::Embedded& copy;
    const Binding* earlier = nullptr;
    Decision& decision;

    void warn(std::string_view what) const;
    std::string about(std::string_view what) const;
  };

  /// The shared connection's artifact, 0 for the file's own by choice, or nothing for the file's own by default.
  std::optional<Id> choose(const Question& question);
  Id settle_difference(const Question& question, Draft::Item& shared);

  Draft::Item* of_kettle_repository(const Commit::Step& step, std::string_view name);
  Draft::Item* nearest(const meta::Path& document, std::string_view name);
  Draft::Item* readable_connection(const meta::Path& path);
  std::vector<std::string> differences(const Upload::Embedded& copy, const Draft::Item& shared);

  Transaction& transaction_;
  const auth::Access& access_;
  Draft& draft_;
  const Commit::Header& header_;
  Reader read_;
  /// By the key of the name inside the file, which is the one that Kettle goes by.
  std::map<std::string, meta::Path> kettle_connections_;
  std::size_t documents_ = 0;
  std::map<Id, meta::ConnectionSettings> settings_by_blob_;
  std::map<Id, Bindings> sets_;
  std::set<Id> new_sets_;
  std::map<Id, Update> updates_;
  std::vector<Problem> warnings_;
};

}  // namespace samovar::store
