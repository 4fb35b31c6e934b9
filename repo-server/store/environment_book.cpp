#include "repo-server/store/environment_book.h"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "meta/secret_patterns.h"
#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/sealed_secrets.h"
#include "repo-server/store/tags.h"
#include "repo-server/store/versions.h"

namespace samovar::store {
namespace {

using auth::Right;

constexpr std::size_t max_value_bytes = 16384;
constexpr std::size_t max_variables = 500;

bool is_password(std::string_view name, std::string_view value) {
  const bool is_named = meta::names_secret(name) && meta::is_secret_value(value) && !meta::is_flag(value);
  return is_named || !meta::find_inline_secrets(value).empty();
}

meta::Path path_of(Connection& sql, Id artifact) { return meta::Path(last_version(sql, artifact).path); }

Version existing(Transaction& transaction, const auth::Access& access, const meta::Path& path) {
  access.require(Right::read, path);
  if (std::optional<Version> version = find_version(transaction.sql(), path, transaction.head())) return *version;
  throw Refusal(Reason::not_found, "{} does not exist", path.text());
}

Environment::Rule rule_of(Transaction& transaction, const auth::Access& access, const NamedRule& named) {
  require_text("a connection's name", named.name, meta::max_name_bytes);
  const Version subject = existing(transaction, access, named.path);
  const bool is_shared = subject.is(meta::Kind::connection);
  const bool is_document = subject.is(meta::Kind::transformation) || subject.is(meta::Kind::job);
  const bool is_one = named.name.empty() ? is_shared : is_document;
  const bool is_many = named.name.empty() && (is_document || subject.is_directory());
  if (!is_one && (named.with || !is_many)) {
    throw Refusal(Reason::bad_request, "{} is a {}; name a shared connection, or a document and its own connection",
                  subject.path, subject.kind);
  }
  if (!named.with) return {subject.artifact, named.name};
  const Version replacement = existing(transaction, access, *named.with);
  if (!replacement.is(meta::Kind::connection)) {
    throw Refusal(Reason::bad_request, "{} is a {}, not a connection", replacement.path, replacement.kind);
  }
  return {subject.artifact, named.name, replacement.artifact};
}

/// For the audit trail: names, and never a value.
std::string summary_of(const EnvironmentChange& change) {
  std::vector<std::string> parts;
  const auto shown = [](const NamedRule& rule) {
    return rule.path.text() + (rule.name.empty() ? "" : "#") + rule.name;
  };
  if (change.tag) parts.push_back(change.tag->empty() ? "follow no tag" : "follow " + *change.tag);
  parts.reserve(parts.size() + change.set.size() + change.unset.size() + change.rules.size() + change.forget.size());
  for (const auto& [name, value] : change.set) parts.push_back("set " + name);
  for (const std::string& name : change.unset) parts.push_back("unset " + name);
  for (const NamedRule& rule : change.rules) {
    parts.push_back(rule.with ? fmt::format("override {} with {}", shown(rule), rule.with->text())
                              : "allow " + shown(rule));
  }
  for (const NamedRule& rule : change.forget) parts.push_back("forget " + shown(rule));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

EnvironmentView EnvironmentBook::view_of(Connection& sql, Environment environment) const {
  EnvironmentView view{.directory = path_of(sql, environment.directory)};
  for (const Environment::Rule& rule : environment.rules) {
    NamedRule named{path_of(sql, rule.artifact), rule.name};
    if (rule.replacement != 0) named.with = path_of(sql, rule.replacement);
    if (caller_.access.allows(Right::read, named.path) &&
        caller_.access.allows(Right::read, named.with.value_or(named.path))) {
      view.rules.push_back(std::move(named));
    }
  }
  view.environment = std::move(environment);
  return view;
}

std::vector<EnvironmentView> EnvironmentBook::list() const {
  std::vector<EnvironmentView> views;
  repository_.database().read([&](Connection& sql) {
    views.clear();
    for (Environment& environment : read_environments(sql)) {
      if (!caller_.access.allows(Right::read, path_of(sql, environment.directory))) continue;
      views.push_back(view_of(sql, std::move(environment)));
    }
  });
  return views;
}

EnvironmentView EnvironmentBook::find(std::string_view name) const {
  EnvironmentView view;
  repository_.database().read([&](Connection& sql) {
    Environment environment = environment_named(sql, name);
    require_right(sql, caller_.access, Right::read, environment);
    view = view_of(sql, std::move(environment));
  });
  return view;
}

EnvironmentView EnvironmentBook::add(const std::string& name, const EnvironmentChange& change) const {
  caller_.access.require(Right::admin, meta::Path());
  EnvironmentView view;
  repository_.transact([&](Transaction& transaction) {
    if (find_environment(transaction.sql(), name)) {
      throw Refusal(Reason::conflict, "there is an environment '{}' already", name);
    }
    const Version directory = existing(transaction, caller_.access, change.directory.value_or(meta::Path()));
    if (!directory.is_directory()) throw Refusal(Reason::bad_request, "{} is not a directory", directory.path);
    view = save(transaction, {.name = name, .directory = directory.artifact}, change);
  });
  return view;
}

EnvironmentView EnvironmentBook::change(std::string_view name, const EnvironmentChange& change) const {
  if (change.directory) throw Refusal(Reason::bad_request, "an environment keeps the directory that it was added with");
  EnvironmentView view;
  repository_.transact([&](Transaction& transaction) {
    Environment environment = environment_named(transaction.sql(), name);
    require_right(transaction.sql(), caller_.access, Right::admin, environment);
    view = save(transaction, std::move(environment), change);
  });
  return view;
}

void EnvironmentBook::remove(std::string_view name) const {
  repository_.transact([&](Transaction& transaction) {
    Connection& sql = transaction.sql();
    const Environment environment = environment_named(sql, name);
    require_right(sql, caller_.access, Right::admin, environment);
    delete_environment(sql, name);
    audit(sql, caller_, {"environment.remove", environment.name});
  });
}

EnvironmentView EnvironmentBook::save(Transaction& transaction, Environment environment,
                                      const EnvironmentChange& change) const {
  if (change.tag && !change.tag->empty()) require_release_name("a tag", *change.tag);
  if (change.tag) environment.tag = *change.tag;
  change_variables(transaction, environment, change);
  change_rules(transaction, environment, change);
  environment.id = transaction.new_id();
  environment.author = caller_.access.user();
  environment.time = std::time(nullptr);
  const std::string_view action = ++environment.number == 1 ? "environment.add" : "environment.change";
  insert_environment(transaction.sql(), environment);
  audit(transaction.sql(), caller_, {action, environment.name, summary_of(change)});
  return view_of(transaction.sql(), std::move(environment));
}

void EnvironmentBook::change_variables(Transaction& transaction, Environment& environment,
                                       const EnvironmentChange& change) const {
  const auto before = read_passwords(transaction.sql(), transaction.keys(), environment);
  auto passwords = before;
  for (const std::string& name : change.unset) {
    if (environment.variables.erase(name) == 0) {
      throw Refusal(Reason::not_found, "the environment '{}' does not set '{:.80}'", environment.name, name);
    }
    passwords.erase(name);
  }
  for (const auto& [name, value] : change.set) {
    require_text("a variable's name", name, meta::max_name_bytes);
    require_text("a variable's value", value, max_value_bytes);
    if (name.empty()) throw Refusal(Reason::bad_request, "a variable needs a name");
    const bool is_sealed = is_password(name, value);
    environment.variables[name] = is_sealed ? std::nullopt : std::optional(value);
    passwords.erase(name);
    if (is_sealed) passwords[name] = value;
  }
  if (environment.variables.size() > max_variables) {
    throw Refusal(Reason::too_large, "an environment is limited to {} variables", max_variables);
  }
  if (std::ranges::all_of(environment.variables, [](const auto& variable) { return variable.second.has_value(); })) {
    environment.secrets = 0;
  } else if (passwords != before) {
    Secrets secrets;
    secrets.reserve(passwords.size());
    for (const auto& [name, value] : passwords) secrets.push_back({.placeholder = name, .value = value});
    environment.secrets = transaction.new_id();
    insert_secrets(transaction.sql(), transaction.key(), {{environment.secrets, &secrets}});
  }
}

void EnvironmentBook::change_rules(Transaction& transaction, Environment& environment,
                                   const EnvironmentChange& change) const {
  for (const NamedRule& named : change.forget) {
    caller_.access.require(Right::read, named.path);
    // By the last path, so that the rule for something deleted can be forgotten too.
    const auto is_meant = [&](const Environment::Rule& rule) {
      return meta::name_key(rule.name) == meta::name_key(named.name) &&
             path_of(transaction.sql(), rule.artifact) == named.path;
    };
    if (std::erase_if(environment.rules, is_meant) == 0) {
      throw Refusal(Reason::not_found, "the environment '{}' has no such rule for {}", environment.name,
                    named.path.text());
    }
  }
  for (const NamedRule& named : change.rules) {
    Environment::Rule rule = rule_of(transaction, caller_.access, named);
    if (const Environment::Rule* old = environment.rule_for(rule.artifact, rule.name)) {
      environment.rules[old - environment.rules.data()] = std::move(rule);
    } else {
      environment.rules.push_back(std::move(rule));
    }
  }
}

}  // namespace samovar::store
