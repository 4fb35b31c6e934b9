#include "engine/files/archives.h"

#include <algorithm>
#include <ctime>

#include <minizip/unzip.h>
#include <zlib.h>

#include "meta/error.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

constexpr std::size_t largest_read = std::size_t{1} << 30;

void limit_expansion(std::uint64_t packed, std::uint64_t unpacked, std::string_view name) {
  if (unpacked <= free_expansion_bytes || unpacked / max_expansion <= packed) return;
  throw UserError("{}: it unpacks to more than {} MiB and more than {} times its size, which is the limit", name,
                  free_expansion_bytes >> 20, max_expansion);
}

class Gunzip final : public ByteSource {
 public:
  Gunzip(std::unique_ptr<ByteSource> packed, std::string name) : packed_(std::move(packed)), name_(std::move(name)) {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;

  std::size_t read(char* buffer, std::size_t size) override {
    size = std::min(size, largest_read);
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = size;
    while (stream_.avail_out == size) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        packed_bytes_ += stream_.avail_in = packed_->read(input_.data(), input_.size());
        if (stream_.avail_in == 0 && is_between_members_) return 0;
      }
      // Members follow one another where a file was appended to.
      if (std::exchange(is_between_members_, false)) inflateReset(&stream_);
      const int outcome = inflate(&stream_, Z_NO_FLUSH);
      is_between_members_ = outcome == Z_STREAM_END;
      if (outcome == Z_OK || is_between_members_) continue;
      throw UserError("{} cannot be read as gzip: {}", name_, stream_.msg != nullptr ? stream_.msg : "it is cut short");
    }
    limit_expansion(packed_bytes_, unpacked_bytes_ += size - stream_.avail_out, name_);
    return size - stream_.avail_out;
  }

  bool may_wait() const override { return packed_->may_wait(); }

 private:
  std::unique_ptr<ByteSource> packed_;
  std::string name_;
  std::string input_ = std::string(std::size_t{64} << 10, '\0');
  z_stream stream_{};
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  bool is_between_members_ = true;
};

/// One of minizip's handles on a store.
class Unzip final : public ByteSource {
 public:
  Unzip(std::shared_ptr<const ByteStore> bytes, std::string name) : bytes_(std::move(bytes)), name_(std::move(name)) {
    zlib_filefunc64_def calls{
        .zopen64_file = [](voidpf self, const void* /*name*/, int /*mode*/) { return self; },
        .zread_file = [](voidpf self, voidpf /*stream*/, void* buffer,
                         uLong size) { return static_cast<Unzip*>(self)->fetch(buffer, size); },
        .ztell64_file = [](voidpf self, voidpf /*stream*/) { return static_cast<Unzip*>(self)->position_; },
        .zseek64_file = [](voidpf self, voidpf /*stream*/, ZPOS64_T offset,
                           int origin) { return static_cast<Unzip*>(self)->seek(offset, origin); },
        .zclose_file = [](voidpf /*self*/, voidpf /*stream*/) { return 0; },
        .zerror_file = [](voidpf self,
                          voidpf /*stream*/) { return static_cast<int>(static_cast<Unzip*>(self)->failed_); },
        .opaque = this};
    handle_ = unzOpen2_64("", &calls);
    // An archive of no members is its 22-byte end record, which minizip takes for damage.
    if (handle_ == nullptr && bytes_->size() != 22) throw UserError("{} is not a zip file, or is cut short", name_);
  }
  ~Unzip() override { unzClose(handle_); }
  Unzip(const Unzip&) = delete;
  Unzip& operator=(const Unzip&) = delete;

  std::vector<ZipArchive::Member> list() {
    std::vector<ZipArchive::Member> members;
    if (handle_ == nullptr) return members;
    for (int outcome = unzGoToFirstFile(handle_); outcome != UNZ_END_OF_LIST_OF_FILE;
         outcome = unzGoToNextFile(handle_)) {
      require(outcome == UNZ_OK);
      members.push_back(describe());
    }
    return members;
  }

  void open(const ZipArchive::Member& member) {
    const unz64_file_pos place{member.directory_offset, member.number};
    unz_file_info64 about{};
    require(unzGoToFilePos64(handle_, &place) == UNZ_OK &&
            unzGetCurrentFileInfo64(handle_, &about, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
    if ((about.flag & 1) != 0) throw UserError("{} is encrypted", name_);
    require(unzOpenCurrentFile(handle_) == UNZ_OK);
    left_ = member.size;
  }

  std::size_t read(char* buffer, std::size_t size) override {
    if (left_ == 0) return 0;
    const int count = unzReadCurrentFile(handle_, buffer, std::min(size, largest_read));
    require(count > 0);
    left_ -= count;
    // Closing compares the checksum.
    require(left_ > 0 || unzCloseCurrentFile(handle_) == UNZ_OK);
    return count;
  }

 private:
  ZipArchive::Member describe() {
    unz_file_info64 about{};
    unz64_file_pos place{};
    require(unzGetCurrentFileInfo64(handle_, &about, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
    std::string name(about.size_filename, '\0');
    require(unzGetCurrentFileInfo64(handle_, nullptr, name.data(), name.size(), nullptr, 0, nullptr, 0) == UNZ_OK &&
            unzGetFilePos64(handle_, &place) == UNZ_OK);
    if (meta::find_invalid_utf8(name)) {
      const std::string bytes = std::exchange(name, {});
      std::string_view rest = bytes;
      meta::Recoder("IBM437", "UTF-8").recode(rest, name);
    }
    std::ranges::replace(name, '\\', '/');
    const bool is_folder = name.ends_with('/');
    name.erase(name.find_last_not_of('/') + 1).erase(0, name.find_first_not_of('/'));

    const tm_unz& date = about.tmu_date;
    std::tm local{.tm_isdst = -1};
    std::tie(local.tm_year, local.tm_mon, local.tm_mday) = std::tuple(date.tm_year - 1900, date.tm_mon, date.tm_mday);
    std::tie(local.tm_hour, local.tm_min, local.tm_sec) = std::tie(date.tm_hour, date.tm_min, date.tm_sec);
    return {name,
            is_folder,
            about.uncompressed_size,
            std::mktime(&local) * 1000,
            place.pos_in_zip_directory,
            place.num_of_file};
  }

  /// No exception may pass through minizip.
  uLong fetch(void* buffer, uLong size) noexcept {
    try {
      const std::size_t count = bytes_->read_at(position_, static_cast<char*>(buffer), size);
      position_ += count;
      return count;
    } catch (const std::exception&) {
      failed_ = true;
      return 0;
    }
  }

  long seek(ZPOS64_T offset, int origin) {
    if (origin != ZLIB_FILEFUNC_SEEK_CUR) position_ = origin == ZLIB_FILEFUNC_SEEK_END ? bytes_->size() : 0;
    position_ += offset;
    return 0;
  }

  void require(bool succeeded) const {
    if (!succeeded)
      throw UserError("{} {}", name_, failed_ ? "cannot be read" : "is damaged, or is not packed with Deflate");
  }

  std::shared_ptr<const ByteStore> bytes_;
  std::string name_;
  ZPOS64_T position_ = 0;
  bool failed_ = false;
  unzFile handle_ = nullptr;
  std::uint64_t left_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<ByteSource> packed, std::string name) {
  return std::make_unique<Gunzip>(std::move(packed), std::move(name));
}

ZipArchive::ZipArchive(std::shared_ptr<const ByteStore> bytes, std::string name)
    : bytes_(std::move(bytes)), name_(std::move(name)), members_(Unzip(bytes_, name_).list()) {
  // minizip never gives more than a member's stated size.
  std::uint64_t total = 0;
  for (const Member& member : members_) {
    limit_expansion(bytes_->size(), member.size, name_);
    limit_expansion(bytes_->size(), total += member.size, name_);
  }
}

const ZipArchive::Member* ZipArchive::find(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &Member::name);
  return found != members_.end() ? &*found : nullptr;
}

std::unique_ptr<ByteSource> ZipArchive::open(const Member& member) const {
  auto source = std::make_unique<Unzip>(bytes_, fmt::format("{}!/{}", name_, member.name));
  source->open(member);
  return source;
}

}  // namespace samovar::engine
