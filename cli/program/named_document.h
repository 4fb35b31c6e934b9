#pragma once

#include <filesystem>

#include "cli/client/server_catalog.h"
#include "cli/program/remote.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/runtime/definition.h"

namespace samovar::cli {

/// What a command's first operand names, as a run would get it: a file of this machine, or else `PATH[@REV]`.
struct NamedDocument {
  /// Throws UserError if there is none.
  explicit NamedDocument(const Arguments& arguments) {
    const std::string name = arguments.operand(0);
    engine::Location location{std::filesystem::absolute(name).lexically_normal()};
    std::error_code ignored;
    if (arguments.has(repo_option.name) || (name.starts_with('/') && !std::filesystem::exists(name, ignored))) {
      const std::optional<Access> access = find_access(arguments.value(repo_option.name).value_or(""));
      if (!access) throw UserError("there is no file {}, and no server to ask for it", name);
      const Place place(name);
      const ReleaseChoice choice{place.path, place.written_revision()};
      server.reset(samovar_open_server_catalog(*access, choice));
      for (const auto& [variable, value] : server->release().variables) variables.set(variable, value);
      location = engine::Location::of(place.path);
    }
    definition = engine::load_definition(location, server.get());
    if (!definition) throw UserError("{} does not exist", name);
  }

  engine::Variables variables = engine::startup_variables();
  std::unique_ptr<engine::ReleaseCatalog> server;  ///< Null for a file.
  std::unique_ptr<const engine::Definition> definition;
};

}  // namespace samovar::cli
