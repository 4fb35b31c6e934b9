// The rows of a backup, as they are once it is decompressed.
#include "engine/files/memory_file.h"
#include "meta/error.h"
#include "repo-server/store/backup_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  std::string frame(ZSTD_compressBound(size), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), data, size, 1));
  const samovar::engine::MemoryFile file(frame);
  samovar::store::BackupReader reader(file.path());
  while (!reader.at_end()) {
    if (reader.peek() == '+') {
      reader.read_row(2);
    } else {
      reader.read_until('\n');
    }
  }
  return 0;
} catch (const samovar::UserError&) {
  return 0;
}
