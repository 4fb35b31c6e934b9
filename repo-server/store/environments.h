#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "auth/rights.h"
#include "repo-server/store/repository.h"

/// Environments as they are stored. Nothing here checks rights unasked: see environment_book.h.
namespace samovar::store {

/// One version of an environment. It never changes, so a run can go on reading it.
struct Environment {
  /// For a shared connection, a directory, or a document's own connections.
  struct Rule {
    Id artifact = 0;
    std::string name;    ///< Of a document's own connection. Empty for them all.
    Id replacement = 0;  ///< The shared connection that overrides it, or 0 if it is allowed as it is.
  };

  /// Null if there is none. Names match in any letter case.
  const Rule* rule_for(Id artifact, std::string_view connection = {}) const;

  Id id = 0;
  std::string name;
  std::int64_t number = 0;
  Id directory = 0;  ///< It runs what is below this directory, and the rights on the directory are those on it.
  std::string tag;
  Id secrets = 0;
  std::string author;
  std::int64_t time = 0;
  std::map<std::string, std::optional<std::string>> variables;  ///< A password has no value here.
  std::vector<Rule> rules;
};

/// The latest version of each.
std::vector<Environment> read_environments(Connection& sql);
std::optional<Environment> find_environment(Connection& sql, std::string_view name);
/// Throws a Refusal if there is none.
Environment environment_named(Connection& sql, std::string_view name);
Environment environment_version(Connection& sql, Id id);

/// Makes it the latest version of its name.
void insert_environment(Connection& sql, const Environment& environment);
void delete_environment(Connection& sql, std::string_view name);

/// By name. Leaves out those that were sealed under a key that is lost.
std::map<std::string, std::string> read_passwords(Connection& sql, const auth::Keyring& keys,
                                                  const Environment& environment);

/// Throws Forbidden without the right on its directory, which it does not name.
void require_right(Connection& sql, const auth::Access& access, auth::Right right, const Environment& environment);

}  // namespace samovar::store
