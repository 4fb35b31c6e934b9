#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/files/descriptor.h"

namespace samovar::engine {

/// Disk space for what does not fit in memory. The file is made on first use and has no name, so nothing is left behind
/// however the process ends. One thread may append while another takes.
class SpillFile {
 public:
  struct Extent {
    std::int64_t offset = 0;
    std::size_t size = 0;
  };

  /// With no folder, the file is in TMPDIR or /tmp.
  explicit SpillFile(std::string folder = {}) : folder_(std::move(folder)) {}

  Extent append(std::string_view bytes);
  std::string read(Extent extent) const;
  /// Has the system fetch what will soon be read.
  void read_ahead(Extent extent) const;
  /// Reads, and gives up the space of all that was appended up to here.
  std::string take(Extent extent);

 private:
  std::string folder_;
  Descriptor file_;
  std::int64_t size_ = 0;
  std::int64_t freed_ = 0;
};

}  // namespace samovar::engine
