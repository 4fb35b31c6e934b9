#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "meta/diff/diff.h"

/// What kind of file some versions are, and what may be shown of their text. Masking keeps the number of lines.
namespace samovar::meta {

using Versions = std::initializer_list<const FileVersion*>;

/// By their names, or else, if those have no ending, as Git's temporary files do, by what they hold.
bool are_kettle_files(Versions versions);
bool are_binary(Versions versions);

/// Stars in place of the whole text.
std::string hidden(std::string_view secret);
/// Stars in place of each secret inside the text.
std::string masked(std::string_view text);
/// The same for a plain file, read as each of the names of `versions` suggests.
std::string masked(const FileVersion& file, Versions versions);

}  // namespace samovar::meta
