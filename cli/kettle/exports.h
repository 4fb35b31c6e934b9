#pragma once

#include <string>

#include "engine/runtime/scope.h"
#include "meta/catalog.h"

/// Both throw UserError, and then leave no half-written file.
namespace samovar::cli {

/// `pan -exprep`: every transformation and job below a directory, as Kettle's export file.
void export_directory(const meta::Catalog& repository, const meta::Path& directory, const std::string& file);

/// `kitchen -export`: a job and all that it calls, side by side in a zip file and calling each other by file name.
/// Returns the name of the job's member.
std::string export_with_callees(const engine::Scope& job, const meta::Catalog* repository, const std::string& file);

}  // namespace samovar::cli
