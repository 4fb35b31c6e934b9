#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace samovar::tests {

/// A temporary folder, removed with all it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Writes a file below the folder, making its parents, and returns its full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;
  std::string read(const std::filesystem::path& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace samovar::tests
