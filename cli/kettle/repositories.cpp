#include "cli/kettle/repositories.h"

#include <fmt/core.h>

#include "cli/client/server_catalog.h"
#include "cli/terminal.h"
#include "engine/catalogs/database_catalog.h"
#include "engine/modules/module.h"
#include "meta/obfuscation.h"

namespace samovar::cli {

RepositoryChoice::RepositoryChoice(const Options& options, const engine::Variables& variables)
    : variables_(variables), environment_(options.value("env")), revision_(options.value("rev")) {
  if (options.flag("norep")) return;
  const auto choose = [&](std::string_view variable, std::string_view option) {
    const std::string value = variables.get(variable).value_or("");
    return value.empty() ? options.value(option) : value;
  };
  name_ = choose("KETTLE_REPOSITORY", "rep");
  user_ = choose("KETTLE_USER", "user");
  password_ = choose("KETTLE_PASSWORD", "pass");
}

std::unique_ptr<meta::Catalog> RepositoryChoice::open(const meta::Path& subject, bool only_looks) const {
  if (std::optional<Access> access = find_access(name_)) {
    if (!user_.empty() && user_ != access->user) {
      // What is known of one user is no way in for another.
      if (!access->user.empty())
        *access = {.url = access->url, .ca_file = access->ca_file, .environment = access->environment};
      access->user = user_;
    }
    if (!password_.empty()) {
      access->password =
          meta::deobfuscate(password_, variables_.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or(""));
    }
    if (!environment_.empty()) access->environment = environment_;
    const auto open_catalog =
        engine::module_function<decltype(samovar_open_server_catalog)>("client", "samovar_open_server_catalog");
    return std::unique_ptr<meta::Catalog>(open_catalog(*access, {subject, revision_, only_looks}));
  }
  const std::optional<engine::KettleRepository> repository = engine::find_kettle_repository(name_);
  if (!repository) return nullptr;
  if (!repository->is_database()) return repository->open(variables_);
  using Fetch = engine::KettleTables::Fetch;
  auto catalog = std::make_unique<engine::DatabaseCatalog>(
      *repository, variables_, only_looks ? Fetch::whole_tables : Fetch::as_needed,
      [](const std::string& remark) { fmt::print(stderr, "WARNING: {}\n", printable(remark)); });
  catalog->log_in(user_, password_);
  return catalog;
}

std::string list_repositories(const Tool& tool) {
  std::vector<engine::KettleRepository> repositories = engine::kettle_repositories();
  for (const Login& login : saved_logins()) {
    repositories.push_back({"Samovar", login.name, fmt::format("{} at {}", login.access.user, login.access.url)});
  }
  const bool shows_types = tool.runs == meta::Kind::job;
  std::string text = shows_types ? "List of repositories:\n" : "";
  for (int number = 1; const engine::KettleRepository& repository : repositories) {
    text += fmt::format("#{} : {} [{}]{}\n", number++, repository.name, repository.description,
                        shows_types ? "  id=" + repository.type : "");
  }
  return text;
}

}  // namespace samovar::cli
