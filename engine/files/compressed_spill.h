#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "engine/files/spill_file.h"

namespace samovar::engine {

/// Blocks in a SpillFile, compressed by LZ4, which is quicker than a disk. Any threads may append at once.
class CompressedSpill {
 public:
  struct Block {
    SpillFile::Extent extent;
    std::size_t size = 0;
  };

  explicit CompressedSpill(std::string folder) : file_(std::move(folder)) {}

  /// Throws UserError past 2 GB.
  Block append(std::string_view bytes);
  void read(const Block& block, std::string& bytes) const;
  void read_ahead(const Block& block) const { file_.read_ahead(block.extent); }

 private:
  std::mutex appending_;
  SpillFile file_;
};

}  // namespace samovar::engine
