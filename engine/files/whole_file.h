#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/location.h"
#include "meta/catalog.h"
#include "meta/xml.h"

/// Small files, read and written in one piece.
namespace samovar::engine {

/// Nothing if there is no such file. Throws UserError if it cannot be read or is larger than `max_bytes`.
std::optional<std::string> read_whole_file(const std::string& path, std::size_t max_bytes = meta::max_document_bytes);
/// The same for a file that may be in the repository, which may be null.
std::optional<std::string> read_whole_file(const Location& location, const meta::Catalog* repository);

enum class Readers { anyone, owner };

/// Replaces a regular file in one step, so that a failure leaves the old one. Throws UserError.
void write_whole_file(const std::string& path, std::string_view bytes, Readers readers = Readers::anyone);

}  // namespace samovar::engine
