#pragma once

#include <string>
#include <string_view>

namespace samovar::cli {

/// With forward slashes, and without `file:`.
std::string with_slashes(std::string_view name);

/// Whether a file name holds only on its author's machine: it starts from the root, a drive or a share.
bool is_absolute(std::string_view name);
bool is_on_windows(std::string_view name);
/// The first few folders of an absolute name, with forward slashes: a likely left side for a path map.
std::string leading_folders(std::string_view name);

}  // namespace samovar::cli
