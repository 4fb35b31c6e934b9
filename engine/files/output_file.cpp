#include "engine/files/output_file.h"

#include <cerrno>
#include <ctime>
#include <filesystem>
#include <random>
#include <tuple>

#include <fcntl.h>
#include <minizip/zip.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "engine/files/descriptor.h"
#include "meta/error.h"

namespace samovar::engine {

class OutputFile::Sink {
 public:
  explicit Sink(Descriptor file) : file_(std::move(file)) {}
  virtual ~Sink() = default;

  virtual void begin_member(const std::string& /*name*/, bool /*may_be_huge*/, std::time_t /*modified*/) {}
  virtual void write(std::string_view bytes) { file_.write(bytes); }
  virtual void close() { file_.close(); }

 protected:
  void require(bool succeeded) const {
    if (!succeeded) file_.fail("write");
  }
  int number() const { return file_.number(); }

 private:
  Descriptor file_;
};

namespace {

class GzipSink final : public OutputFile::Sink {
 public:
  explicit GzipSink(Descriptor file)
      : Sink(std::move(file)), gzip_(gzdopen(fcntl(number(), F_DUPFD_CLOEXEC, 0), "ab")) {
    require(gzip_ != nullptr);
  }
  ~GzipSink() override { gzclose(gzip_); }

  void write(std::string_view bytes) override {
    require(gzfwrite(bytes.data(), 1, bytes.size(), gzip_) == bytes.size());
  }
  void close() override {
    require(gzclose(std::exchange(gzip_, nullptr)) == Z_OK);
    Sink::close();
  }

 private:
  gzFile gzip_;
};

class ZipSink final : public OutputFile::Sink {
 public:
  ZipSink(Descriptor file, const std::string& path, int level)
      : Sink(std::move(file)), zip_(zipOpen64(path.c_str(), APPEND_STATUS_CREATE), &close_zip), level_(level) {
    require(zip_ != nullptr);
  }

  void begin_member(const std::string& name, bool may_be_huge, std::time_t modified) override {
    // A zip file knows no date before 1980.
    constexpr std::time_t earliest = 315'619'200;
    const std::time_t time = std::max(modified, earliest);
    std::tm local{};
    localtime_r(&time, &local);
    zip_fileinfo about{};
    tm_zip& date = about.tmz_date;
    std::tie(date.tm_year, date.tm_mon, date.tm_mday) = std::tuple(local.tm_year + 1900, local.tm_mon, local.tm_mday);
    std::tie(date.tm_hour, date.tm_min, date.tm_sec) = std::tie(local.tm_hour, local.tm_min, local.tm_sec);
    constexpr int memory_level = 8;
    constexpr uLong name_is_utf8 = 1 << 11;
    require(zipOpenNewFileInZip4_64(zip_.get(), name.c_str(), &about, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED,
                                    level_, 0, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY, nullptr, 0, 0,
                                    name_is_utf8, may_be_huge ? 1 : 0) == ZIP_OK);
  }

  void write(std::string_view bytes) override {
    constexpr std::size_t most = std::size_t{1} << 30;
    for (std::size_t at = 0; at < bytes.size(); at += most) {
      require(zipWriteInFileInZip(zip_.get(), &bytes[at], std::min(most, bytes.size() - at)) == ZIP_OK);
    }
  }
  void close() override {
    require(close_zip(zip_.release()) == ZIP_OK);
    Sink::close();
  }

 private:
  static int close_zip(zipFile zip) { return zipClose(zip, nullptr); }

  std::unique_ptr<void, int (*)(zipFile)> zip_;
  int level_;
};

}  // namespace

OutputFile::OutputFile(const Location& location, Options options) : path_(location.path), options_(options) {
  if (location.in_repository) throw UserError("cannot write {}: a run cannot change the repository", location.shown());
  if (const std::string folder = location.parent().path; options_.create_folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw UserError("cannot create the folder {}: {}", folder, error.message());
  }
  struct stat old {};
  existed_ = stat(path_.c_str(), &old) == 0;
  // These name the process's own streams, even when those are redirected to a regular file.
  const bool is_stream = path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/") || path_.starts_with("/proc/");
  is_regular_ = !is_stream && (!existed_ || S_ISREG(old.st_mode));
  if (options_.compression == Compression::zip && options_.append && old.st_size > 0) {
    throw UserError("cannot append to the zip file {}", path_);
  }

  if (options_.append || !is_regular_) {
    open_sink(O_CREAT | O_APPEND);
  } else if (existed_ && (access(path_.c_str(), W_OK) != 0 || access(location.parent().path.c_str(), W_OK) != 0)) {
    // Renaming would get round a read-only file, and cannot be done in a read-only folder.
    open_sink(O_TRUNC);
  } else {
    create_draft(old.st_mode, old.st_uid, old.st_gid);
  }
}

void OutputFile::create_draft(unsigned mode, unsigned owner, unsigned group) {
  // A link goes on pointing to the file.
  const std::filesystem::path target = existed_ ? std::filesystem::canonical(path_) : std::filesystem::path(path_);
  std::random_device random;
  const std::string draft = target.parent_path() / fmt::format(".samovar-{:08x}{:08x}.part", random(), random());
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, existed_ || options_.owner_only ? 0600 : 0666),
      path_, "create");
  path_ = target;
  draft_ = draft;
  if (!existed_) return;
  // Only root can keep the owner; others keep the group if they are in it.
  if (fchown(file.number(), owner, group) != 0) std::ignore = fchown(file.number(), -1, group);
  fchmod(file.number(), mode & (options_.owner_only ? S_IRWXU : ALLPERMS));
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::open_sink(int flags) {
  const std::string& path = draft_.empty() ? path_ : draft_;
  Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666), path_, "write");
  switch (options_.compression) {
    case Compression::none: sink_ = std::make_unique<Sink>(std::move(file)); break;
    case Compression::gzip: sink_ = std::make_unique<GzipSink>(std::move(file)); break;
    case Compression::zip: sink_ = std::make_unique<ZipSink>(std::move(file), path, options_.zip_level); break;
  }
}

void OutputFile::write(std::string_view bytes) {
  if (!sink_) open_sink(O_APPEND);
  sink_->write(bytes);
}

void OutputFile::begin_member(const std::string& name, bool may_be_huge, std::int64_t modified) {
  write("");
  sink_->begin_member(name, may_be_huge, modified != 0 ? modified / 1000 : std::time(nullptr));
}

void OutputFile::rest() {
  if (sink_ && is_regular_ && options_.compression != Compression::zip) std::exchange(sink_, nullptr)->close();
}

void OutputFile::seal() {
  if (std::exchange(is_sealed_, true)) return;
  write("");
  std::exchange(sink_, nullptr)->close();
}

void OutputFile::commit() {
  seal();
  if (!draft_.empty() && rename(draft_.c_str(), path_.c_str()) != 0) {
    throw UserError("cannot replace {}: {}", path_, std::generic_category().message(errno));
  }
  draft_.clear();
}

}  // namespace samovar::engine
