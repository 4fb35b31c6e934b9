#pragma once

#include <string>
#include <string_view>

#include "cli/program/import_source.h"

namespace samovar::cli {

/// Whether a file name holds only on its author's machine: it starts from the root, a drive or a share.
bool is_absolute(std::string_view name);
bool is_on_windows(std::string_view name);
/// The first few folders of an absolute name, with forward slashes: a likely left side for a path map.
std::string leading_folders(std::string_view name);

/// Makes each call by an absolute file name that ends in the path of an item, below `destination`, name that item in
/// the repository. Each is reported on standard error as its document is read.
void rewrite_absolute_calls(ImportSource& source, const meta::Path& destination);

}  // namespace samovar::cli
