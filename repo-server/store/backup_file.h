#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <zstd.h>

/// The file of a backup: lines and rows in one Zstandard frame, with its checksum.
namespace samovar::store {

using BackupRow = std::vector<std::optional<std::string>>;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// The file appears, or replaces another, only when it is whole and on disk.
class BackupWriter {
 public:
  explicit BackupWriter(std::string file);
  ~BackupWriter();

  void write(std::string_view bytes);
  void write_row(const BackupRow& cells);
  void finish();

 private:
  void compress(ZSTD_EndDirective directive);
  void require(bool done) const;

  std::string file_;
  std::string draft_;
  std::unique_ptr<std::FILE, FileCloser> stream_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), &ZSTD_freeCCtx};
  std::string pending_;
};

/// Throws UserError if the file is damaged or cut short. The checksum has held only once at_end() is true.
class BackupReader {
 public:
  explicit BackupReader(std::string file);

  std::string read(std::size_t size);
  /// Passes over `end`, and leaves it out.
  std::string read_until(char end);
  BackupRow read_row(std::size_t width);
  /// What read() would give next, without taking it.
  char peek();
  bool at_end();
  void skip_to_end();

  [[noreturn]] void refuse(std::string_view why) const;

 private:
  std::string file_;
  std::unique_ptr<std::FILE, FileCloser> stream_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), &ZSTD_freeDCtx};
  std::string compressed_ = std::string(ZSTD_DStreamInSize(), '\0');
  ZSTD_inBuffer input_{};
  std::string plain_ = std::string(ZSTD_DStreamOutSize(), '\0');
  std::string_view unread_;
  bool frame_has_ended_ = false;
};

}  // namespace samovar::store
