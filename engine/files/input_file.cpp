#include "engine/files/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "engine/files/descriptor.h"
#include "engine/runtime/session.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

class LocalFile final : public ByteSource {
 public:
  explicit LocalFile(const std::string& path)
      : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC), path, "open"),
        seekable_(lseek(file_.number(), 0, SEEK_CUR) >= 0) {}

  std::size_t read(char* buffer, std::size_t size) override { return file_.read(buffer, size); }
  bool may_wait() const override { return !seekable_; }

 private:
  Descriptor file_;
  bool seekable_;
};

class StoredFile final : public ByteSource {
 public:
  explicit StoredFile(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = bytes_.copy(buffer, size, position_);
    position_ += count;
    return count;
  }

 private:
  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> open_input(const Location& location, const Session& session) {
  if (!location.in_repository) return std::make_unique<LocalFile>(location.path);
  if (session.repository() == nullptr) throw UserError("cannot open {}: this run has no repository", location.shown());
  auto artifact = session.repository()->read(meta::Path(location.path));
  if (!artifact) throw UserError("cannot open {}: the repository has no such file", location.shown());
  return std::make_unique<StoredFile>(std::move(artifact->bytes));
}

}  // namespace samovar::engine
