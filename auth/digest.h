#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace samovar::auth {

/// The 32 raw bytes.
std::string sha256(std::string_view bytes);

/// From the system's cryptographic generator.
std::string random_bytes(std::size_t count);

/// In lower case.
std::string to_hex(std::string_view bytes);

}  // namespace samovar::auth
