#include "engine/files/spill_file.h"

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

namespace samovar::engine {

SpillFile::Extent SpillFile::append(std::string_view bytes) {
  if (!file_) {
    if (folder_.empty()) folder_ = std::filesystem::temp_directory_path();
    std::string path = folder_ + "/samovar-XXXXXX";
    std::string name = "a temporary file in " + folder_;
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC), std::move(name), "create");
    unlink(path.c_str());
  }
  file_.write(bytes);
  return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

std::string SpillFile::read(Extent extent) const {
  std::string bytes(extent.size, '\0');
  if (file_.read_at(extent.offset, bytes.data(), bytes.size()) < bytes.size()) file_.fail("read");
  return bytes;
}

void SpillFile::read_ahead(Extent extent) const {
  posix_fadvise(file_.number(), extent.offset, static_cast<off_t>(extent.size), POSIX_FADV_WILLNEED);
}

std::string SpillFile::take(Extent extent) {
  // Each hole costs the file system a transaction, and often the disk a command.
  constexpr std::int64_t step = std::int64_t{16} << 20;
  std::string bytes = read(extent);
  const std::int64_t end = (extent.offset + std::ssize(bytes)) / step * step;
  // Where the file system cannot do this, the space comes back when the file is closed.
  if (end > freed_) fallocate(file_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, freed_, end - freed_);
  freed_ = end;
  return bytes;
}

}  // namespace samovar::engine
