#include "engine/files/byte_source.h"

#include "meta/error.h"

namespace samovar::engine {
namespace {

class Bytes final : public ByteSource, public ByteStore {
 public:
  explicit Bytes(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = read_at(position_, buffer, size);
    position_ += count;
    return count;
  }

  std::uint64_t size() const override { return bytes_.size(); }
  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) const override {
    return offset < bytes_.size() ? bytes_.copy(buffer, size, offset) : 0;
  }

 private:
  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace

std::size_t ByteSource::fill(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  for (std::size_t count = 1; filled < size && count > 0; filled += count) count = read(buffer + filled, size - filled);
  return filled;
}

std::string ByteSource::read_all(std::string_view name, std::size_t max_bytes) {
  constexpr std::size_t piece = std::size_t{64} << 10;
  std::string bytes;
  for (std::size_t count = piece; count == piece;) {
    const std::size_t before = bytes.size();
    bytes.resize(before + piece);
    count = fill(&bytes[before], piece);
    bytes.resize(before + count);
    if (bytes.size() > max_bytes) throw UserError("{}: larger than the limit of {} MiB", name, max_bytes >> 20);
  }
  return bytes;
}

std::unique_ptr<ByteSource> source_of(std::string bytes) { return std::make_unique<Bytes>(std::move(bytes)); }
std::shared_ptr<const ByteStore> store_of(std::string bytes) { return std::make_shared<Bytes>(std::move(bytes)); }

}  // namespace samovar::engine
