#include "repo-server/store/backup_file.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <unistd.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_line_bytes = 65536;
constexpr std::size_t max_cell_bytes = std::size_t{64} << 20;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

BackupWriter::BackupWriter(std::string file) : file_(std::move(file)), draft_(file_ + ".partial-XXXXXX") {
  const int descriptor = mkstemp(draft_.data());
  require(descriptor >= 0);
  stream_.reset(fdopen(descriptor, "wb"));
  require(stream_ != nullptr);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

BackupWriter::~BackupWriter() { unlink(draft_.c_str()); }

void BackupWriter::write(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= ZSTD_CStreamInSize()) compress(ZSTD_e_continue);
}

void BackupWriter::write_row(const BackupRow& cells) {
  write("+");
  for (const std::optional<std::string>& cell : cells) write(cell ? fmt::format("{}:{},", cell->size(), *cell) : ":,");
  write("\n");
}

void BackupWriter::finish() {
  compress(ZSTD_e_end);
  require(std::fflush(stream_.get()) == 0 && fsync(fileno(stream_.get())) == 0);
  require(std::rename(draft_.c_str(), file_.c_str()) == 0);
  const std::unique_ptr<std::FILE, FileCloser> folder(
      std::fopen(std::filesystem::absolute(file_).parent_path().c_str(), "r"));
  require(folder != nullptr && fsync(fileno(folder.get())) == 0);
}

void BackupWriter::compress(ZSTD_EndDirective directive) {
  std::string piece(ZSTD_CStreamOutSize(), '\0');
  ZSTD_inBuffer input{pending_.data(), pending_.size(), 0};
  for (bool more = true; more;) {
    ZSTD_outBuffer output{piece.data(), piece.size(), 0};
    const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input, directive);
    if (ZSTD_isError(left) != 0) throw std::runtime_error(ZSTD_getErrorName(left));
    require(std::fwrite(piece.data(), 1, output.pos, stream_.get()) == output.pos);
    more = directive == ZSTD_e_end ? left != 0 : input.pos < input.size;
  }
  pending_.clear();
}

void BackupWriter::require(bool done) const {
  if (!done) throw UserError("cannot write {}: {}", file_, last_error());
}

BackupReader::BackupReader(std::string file) : file_(std::move(file)), stream_(std::fopen(file_.c_str(), "rb")) {
  if (!stream_) throw UserError("cannot read {}: {}", file_, last_error());
}

bool BackupReader::at_end() {
  while (unread_.empty()) {
    if (input_.pos == input_.size && std::feof(stream_.get()) == 0) {
      input_ = {compressed_.data(), std::fread(compressed_.data(), 1, compressed_.size(), stream_.get()), 0};
      if (std::ferror(stream_.get()) != 0) throw UserError("cannot read {}: {}", file_, last_error());
    }
    const bool is_used_up = input_.pos == input_.size;
    if (frame_has_ended_) {
      if (is_used_up) return true;
      refuse("it goes on after its end");
    }
    ZSTD_outBuffer output{plain_.data(), plain_.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(context_.get(), &output, &input_);
    if (ZSTD_isError(wanted) != 0) refuse(ZSTD_getErrorName(wanted));
    frame_has_ended_ = wanted == 0;
    if (is_used_up && output.pos == 0 && !frame_has_ended_) refuse("it is cut short");
    unread_ = {plain_.data(), output.pos};
  }
  return false;
}

void BackupReader::skip_to_end() {
  while (!at_end()) unread_ = {};
}

char BackupReader::peek() {
  if (at_end()) refuse("it is cut short");
  return unread_.front();
}

std::string BackupReader::read(std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    peek();
    const std::string_view piece = unread_.substr(0, size - bytes.size());
    bytes += piece;
    unread_.remove_prefix(piece.size());
  }
  return bytes;
}

std::string BackupReader::read_until(char end) {
  std::string text;
  for (; peek() != end; unread_.remove_prefix(1)) {
    text += unread_.front();
    if (text.size() > max_line_bytes) refuse("a line is too long");
  }
  unread_.remove_prefix(1);
  return text;
}

BackupRow BackupReader::read_row(std::size_t width) {
  read(1);
  BackupRow cells(width);
  for (std::optional<std::string>& cell : cells) {
    if (const std::string digits = read_until(':'); !digits.empty()) {
      const std::size_t size = meta::parse_integer<std::size_t>(digits).value_or(max_cell_bytes);
      if (size >= max_cell_bytes) refuse("a value has no length");
      cell = read(size);
    }
    if (read(1) != ",") refuse("a value is not of its length");
  }
  if (read(1) != "\n") refuse("a row has too many values");
  return cells;
}

void BackupReader::refuse(std::string_view why) const {
  throw UserError("{} is damaged, or is no backup of Samovar's: {}", file_, why);
}

}  // namespace samovar::store
