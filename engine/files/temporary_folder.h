#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "meta/error.h"

namespace samovar::engine {

/// A new folder that goes with all that is in it. Only its owner can look into it. Throws UserError.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "samovar-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw UserError("cannot create {}: {}", path_, std::generic_category().message(errno));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace samovar::engine
