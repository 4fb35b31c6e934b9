#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/variables.h"
#include "meta/catalog.h"

/// What Kettle keeps in `$KETTLE_HOME/.kettle`. A file that is absent counts as empty; one that is bad throws
/// UserError.
namespace samovar::engine {

std::string kettle_folder();

/// What a run starts with: Java's usual system properties, then kettle.properties, then what Kettle's start script
/// takes from the environment.
Variables startup_variables();

/// An item of repositories.xml.
struct KettleRepository {
  std::string type;  ///< `KettleFileRepository`, `KettleDatabaseRepository`, …
  std::string name;
  std::string description;
  std::string base_directory;

  /// Throws UserError for a type that cannot be read.
  std::unique_ptr<meta::Catalog> open(const Variables& variables) const;
  /// Throws UserError unless it is a file repository.
  std::string folder(const Variables& variables) const;
};

/// From repositories.xml in the working folder or, if there is none, in Kettle's.
std::vector<KettleRepository> kettle_repositories();
/// The name matches in any letter case.
std::optional<KettleRepository> find_kettle_repository(std::string_view name);

}  // namespace samovar::engine
