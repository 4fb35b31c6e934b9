#pragma once

#include <string>

#include "engine/files/input_file.h"

namespace samovar::engine {

/// The digest of all the bytes. `algorithm` is OpenSSL's name for it, such as `SHA1`.
std::string digest_of(const char* algorithm, ByteSource& bytes);
/// The same in small hexadecimal digits.
std::string hex_digest(const char* algorithm, ByteSource& bytes);

/// What the OpenSSL module exports: the digest's own bytes.
extern "C" void samovar_digest(const char* algorithm, ByteSource& bytes, std::string& digest);

}  // namespace samovar::engine
