#pragma once

#include <filesystem>
#include <string_view>

/// A module is a folder here that wraps a heavy library. It is built as `libsamovar_NAME.so` beside the engine and
/// loaded on first use, so that a run which does not need it does not pay for it at start-up.
namespace samovar::engine {

/// The folder of the engine's own library.
const std::filesystem::path& engine_folder();

/// The address of an `extern "C"` symbol of a module, which then stays loaded. Throws std::runtime_error if the
/// installation lacks it. Thread-safe.
void* module_symbol(std::string_view module, const char* symbol);

template <typename Function>
Function* module_function(std::string_view module, const char* symbol) {
  return reinterpret_cast<Function*>(module_symbol(module, symbol));
}

}  // namespace samovar::engine
