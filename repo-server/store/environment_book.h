#pragma once

#include "meta/path.h"
#include "repo-server/store/caller.h"
#include "repo-server/store/environments.h"

namespace samovar::store {

/// A rule as users name it. It is kept by id, so it follows a move.
struct NamedRule {
  meta::Path path;
  std::string name;
  std::optional<meta::Path> with;
};

struct EnvironmentChange {
  std::optional<meta::Path> directory;
  std::optional<std::string> tag;
  std::vector<std::pair<std::string, std::string>> set;
  std::vector<std::string> unset;
  std::vector<NamedRule> rules;
  std::vector<NamedRule> forget;
};

struct EnvironmentView {
  Environment environment;
  meta::Path directory;
  std::vector<NamedRule> rules;  ///< Without those that name something that the caller cannot read.
};

/// The environments, as one caller may see and change them. Methods throw a Refusal or Forbidden.
class EnvironmentBook {
 public:
  /// Both must outlast the book.
  EnvironmentBook(Repository& repository, const Caller& caller) : repository_(repository), caller_(caller) {}

  std::vector<EnvironmentView> list() const;
  EnvironmentView find(std::string_view name) const;

  EnvironmentView add(const std::string& name, const EnvironmentChange& change) const;
  EnvironmentView change(std::string_view name, const EnvironmentChange& change) const;
  void remove(std::string_view name) const;

 private:
  EnvironmentView view_of(Connection& sql, Environment environment) const;
  /// Stores the next version.
  EnvironmentView save(Transaction& transaction, Environment environment, const EnvironmentChange& change) const;
  void change_variables(Transaction& transaction, Environment& environment, const EnvironmentChange& change) const;
  void change_rules(Transaction& transaction, Environment& environment, const EnvironmentChange& change) const;

  Repository& repository_;
  const Caller& caller_;
};

}  // namespace samovar::store
