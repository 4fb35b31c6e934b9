#include "engine/modules/module.h"

#include <stdexcept>

#include <dlfcn.h>
#include <fmt/core.h>

namespace samovar::engine {

const std::filesystem::path& engine_folder() {
  static const std::filesystem::path folder = [] {
    static const char in_this_library = 0;
    Dl_info library{};
    dladdr(&in_this_library, &library);
    return std::filesystem::weakly_canonical(std::filesystem::absolute(library.dli_fname).parent_path());
  }();
  return folder;
}

void* module_symbol(std::string_view module, const char* symbol) {
  // Not $ORIGIN, which is the program's folder once a sanitizer has wrapped dlopen.
  void* library = dlopen((engine_folder() / fmt::format("libsamovar_{}.so", module)).c_str(), RTLD_LAZY);
  void* address = library == nullptr ? nullptr : dlsym(library, symbol);
  if (address == nullptr) throw std::runtime_error(fmt::format("cannot load the module '{}': {}", module, dlerror()));
  return address;
}

}  // namespace samovar::engine
