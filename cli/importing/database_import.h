#pragma once

#include "cli/program/command.h"
#include "engine/catalogs/kettle_home.h"
#include "meta/path.h"

namespace samovar::cli {

/// Nothing unless `source` is `kettle:NAME` for a database repository.
std::optional<engine::KettleRepository> database_repository(std::string_view source);

/// Imports it, or what has changed in it since the last time. Throws UserError at the end if a conflict is left.
void import_database_repository(const engine::KettleRepository& repository, const meta::Path& destination,
                                const Arguments& arguments);

}  // namespace samovar::cli
