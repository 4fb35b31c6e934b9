#pragma once

#include <string_view>

namespace samovar::cli {

/// Loads `lib/libsamovar_NAME.so`, for good, and returns the address of an `extern "C"` symbol in it.
void* find_in_module(std::string_view name, const char* symbol);

}  // namespace samovar::cli
