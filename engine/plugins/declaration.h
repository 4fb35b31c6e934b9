#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "engine/plugins/manifest.h"

/// How a process learns what a plugin declares without running its code: `plugin-probe` loads it, and prints that.
namespace samovar::engine {

/// Runs the library's initialisers, for good, and returns the type that they register. Throws UserError.
Registry::Registered load_plugin_library(const std::filesystem::path& library);

/// What the probe prints.
std::string write_declaration(const Registry::Registered& registered);

/// A type of the manifest's kind that describes itself as the plugin's does, and can run nothing. Throws UserError if
/// the library cannot be loaded, crashes, hangs or is not what the manifest says.
std::shared_ptr<const meta::NodeType> probe_plugin(const Manifest& manifest);

}  // namespace samovar::engine
