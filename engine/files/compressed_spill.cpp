#include "engine/files/compressed_spill.h"

#include <utility>

#include <lz4.h>

#include "meta/error.h"

namespace samovar::engine {

CompressedSpill::Block CompressedSpill::append(std::string_view bytes) {
  if (bytes.size() > LZ4_MAX_INPUT_SIZE) throw UserError("a row of 2 GB or more cannot be spilled to disk");
  const auto size = static_cast<int>(bytes.size());
  std::string compressed(LZ4_compressBound(size), '\0');
  compressed.resize(LZ4_compress_default(bytes.data(), compressed.data(), size, static_cast<int>(compressed.size())));
  const std::lock_guard lock(appending_);
  return {file_.append(compressed), bytes.size()};
}

void CompressedSpill::read(const Block& block, std::string& bytes) const {
  const std::string compressed = file_.read(block.extent);
  bytes.resize(block.size);
  const int size = LZ4_decompress_safe(compressed.data(), bytes.data(), static_cast<int>(compressed.size()),
                                       static_cast<int>(bytes.size()));
  if (std::cmp_not_equal(size, block.size)) throw UserError("a temporary file is damaged");
}

}  // namespace samovar::engine
