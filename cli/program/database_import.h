#pragma once

#include "cli/program/command.h"
#include "meta/path.h"

namespace samovar::cli {

/// Imports a Kettle database repository, or what has changed in it since the last time. Returns false unless `source`
/// is `kettle:NAME` for one. Throws UserError at the end if a conflict is left.
bool import_database_repository(const std::string& source, const meta::Path& destination, const Arguments& arguments);

}  // namespace samovar::cli
