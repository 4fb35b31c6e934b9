#include "engine/modules/module.h"

#include <stdexcept>

#include <dlfcn.h>
#include <fmt/core.h>

namespace samovar::engine {

void* module_symbol(std::string_view module, const char* symbol) {
  // The loader reads $ORIGIN as the folder of the library that calls it.
  void* library = dlopen(fmt::format("$ORIGIN/libsamovar_{}.so", module).c_str(), RTLD_LAZY);
  void* address = library == nullptr ? nullptr : dlsym(library, symbol);
  if (address == nullptr) throw std::runtime_error(fmt::format("cannot load the module '{}': {}", module, dlerror()));
  return address;
}

}  // namespace samovar::engine
