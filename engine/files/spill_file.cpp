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

std::string SpillFile::take(Extent extent) const {
  std::string bytes = read(extent);
  // Where the file system cannot do this, the space comes back when the file is closed.
  fallocate(file_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent.offset, static_cast<off_t>(extent.size));
  return bytes;
}

}  // namespace samovar::engine
