#pragma once

#include <string>
#include <string_view>

#include <sys/mman.h>

#include "engine/files/descriptor.h"

namespace samovar::engine {

/// For a library that takes bytes only by a file's name. They never reach a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes)
      : file_(memfd_create("samovar", MFD_CLOEXEC), "a file in memory", "create") {
    file_.write(bytes);
  }

  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.number()); }

 private:
  Descriptor file_;
};

}  // namespace samovar::engine
