#pragma once

#include <functional>
#include <mutex>

#include "engine/catalogs/kettle_home.h"
#include "engine/catalogs/kettle_objects.h"

namespace samovar::engine {

/// A Kettle database repository, as the files that Kettle would write of it. Nothing is ever written there.
class DatabaseCatalog : public meta::Catalog {
 public:
  struct User {
    std::string login;
    std::string password;  ///< In the clear.
    bool is_enabled = false;
  };

  /// Is told what a document has that could not be put in its place.
  using Remarks = std::function<void(const std::string&)>;

  /// A catalog that fetches as needed connects for each document, and holds no connection in between. Throws UserError
  /// if the tables cannot be read.
  DatabaseCatalog(const KettleRepository& repository, const Variables& variables, KettleTables::Fetch fetch,
                  Remarks remarks);

  /// Throws UserError unless Kettle would let this user in. The password may be obfuscated.
  void log_in(std::string_view user, std::string_view password) const;

  std::optional<std::vector<Entry>> list(const meta::Path& directory) const override;
  /// Throws UserError for a document that a failed save has wrecked.
  std::optional<Artifact> read(const meta::Path& path) const override;

  const KettleObjects& objects() const { return *objects_; }
  const std::vector<User>& users() const { return users_; }
  /// When it was made. That tells it from others, whatever a machine calls it.
  const std::string& created() const { return created_; }
  /// The transformations and jobs that have steps or entries and no place, as after a failed save.
  std::set<std::pair<meta::Kind, KettleId>> orphans() const;

 private:
  std::shared_ptr<KettleTables> tables() const;
  std::string deobfuscated(std::string_view password) const;
  std::string assembled(const KettleObjects::Object& object) const;

  std::string connection_;
  Variables variables_;
  Remarks remarks_;
  std::shared_ptr<KettleTables> whole_tables_;
  std::unique_ptr<const KettleObjects> objects_;
  std::vector<User> users_;
  std::string created_;
  bool heeds_case_ = true;
  mutable std::mutex mutex_;
  mutable std::map<meta::Path, std::string> documents_;  ///< So that a run sees one version of each.
};

}  // namespace samovar::engine
