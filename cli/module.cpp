#include "cli/module.h"

#include <filesystem>
#include <stdexcept>

#include <dlfcn.h>
#include <fmt/core.h>

namespace samovar::cli {

void* find_in_module(std::string_view name, const char* symbol) {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  void* module = dlopen((programs / fmt::format("../lib/libsamovar_{}.so", name)).c_str(), RTLD_LAZY);
  void* found = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (found == nullptr) throw std::runtime_error(dlerror());
  return found;
}

}  // namespace samovar::cli
