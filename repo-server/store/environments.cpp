#include "repo-server/store/environments.h"

#include <algorithm>

#include "meta/text.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/sealed_secrets.h"
#include "repo-server/store/sql/inserter.h"
#include "repo-server/store/tags.h"
#include "repo-server/store/versions.h"

namespace samovar::store {

const Environment::Rule* Environment::rule_for(Id artifact, std::string_view connection) const {
  const auto found = std::ranges::find_if(rules, [&](const Rule& rule) {
    return rule.artifact == artifact && meta::name_key(rule.name) == meta::name_key(connection);
  });
  return found != rules.end() ? &*found : nullptr;
}

Environment environment_version(Connection& sql, Id id) {
  const Rows rows = sql.query(
      "select name, number, directory_id, tag, secrets_id, author, changed_at from sv_environment_version where id = ?",
      {id});
  if (rows.empty()) throw Refusal(Reason::bad_request, "{} is not the id of an environment", id);
  const Row& top = rows.front();
  Environment environment{id,          top.text(0),    top.integer(1), top.integer(2),
                          top.text(3), top.integer(4), top.text(5),    top.integer(6)};
  for (const Row& row : sql.query("select name, value from sv_environment_variable where version_id = ?", {id})) {
    environment.variables[row.text(0)] = row.cells[1];
  }
  for (const Row& row : sql.query("select artifact_id, name, replacement_id from sv_environment_connection "
                                  "where version_id = ? order by ordinal",
                                  {id})) {
    environment.rules.push_back({row.integer(0), row.text(1), row.integer(2)});
  }
  return environment;
}

std::vector<Environment> read_environments(Connection& sql) {
  std::vector<Environment> environments;
  for (const Row& row : sql.query("select version_id from sv_environment order by name_key")) {
    environments.push_back(environment_version(sql, row.integer(0)));
  }
  return environments;
}

std::optional<Environment> find_environment(Connection& sql, std::string_view name) {
  require_release_name("an environment", name);
  const Rows rows =
      sql.query("select version_id from sv_environment where name_key = ?", {Bytes{meta::name_key(name)}});
  return rows.empty() ? std::nullopt : std::optional(environment_version(sql, rows.front().integer(0)));
}

Environment environment_named(Connection& sql, std::string_view name) {
  if (std::optional<Environment> environment = find_environment(sql, name)) return std::move(*environment);
  throw Refusal(Reason::not_found, "there is no environment '{}'", name);
}

void insert_environment(Connection& sql, const Environment& environment) {
  const Id id = environment.id;
  sql.query(
      "insert into sv_environment_version (id, name, number, directory_id, tag, secrets_id, author, changed_at) "
      "values (?,?,?,?,?,?,?,?)",
      {id, environment.name, environment.number, environment.directory, environment.tag, or_null(environment.secrets),
       environment.author, environment.time});
  Inserter variables(sql, "sv_environment_variable (version_id, ordinal, name, value)");
  for (std::int64_t ordinal = 0; const auto& [name, value] : environment.variables) {
    variables.add({id, ordinal++, name, value ? Value(*value) : nullptr});
  }
  variables.flush();
  Inserter rules(sql, "sv_environment_connection (version_id, ordinal, artifact_id, name, replacement_id)");
  for (std::int64_t ordinal = 0; const Environment::Rule& rule : environment.rules) {
    rules.add({id, ordinal++, rule.artifact, rule.name, or_null(rule.replacement)});
  }
  rules.flush();
  delete_environment(sql, environment.name);
  sql.query("insert into sv_environment (name_key, version_id) values (?,?)",
            {Bytes{meta::name_key(environment.name)}, id});
}

void delete_environment(Connection& sql, std::string_view name) {
  sql.query("delete from sv_environment where name_key = ?", {Bytes{meta::name_key(name)}});
}

std::map<std::string, std::string> read_passwords(Connection& sql, const auth::Keyring& keys,
                                                  const Environment& environment) {
  std::map<std::string, std::string> passwords;
  if (environment.secrets == 0) return passwords;
  for (const auto& [id, secrets] : read_secrets(sql, keys, {&environment.secrets, 1})) {
    for (const meta::Secret& secret : secrets) passwords[secret.placeholder] = secret.value;
  }
  return passwords;
}

void require_right(Connection& sql, const auth::Access& access, auth::Right right, const Environment& environment) {
  if (access.allows(right, meta::Path(last_version(sql, environment.directory).path))) return;
  throw auth::Forbidden(fmt::format("{} lacks the right '{}' on the directory of the environment '{}'", access.user(),
                                    auth::name_of(right), environment.name));
}

}  // namespace samovar::store
