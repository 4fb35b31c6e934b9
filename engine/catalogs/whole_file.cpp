#include "engine/catalogs/whole_file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>

#include <fcntl.h>
#include <unistd.h>

#include "meta/error.h"

namespace samovar::engine {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, decltype(&std::fclose)>;

/// False, with `errno` set, on failure.
bool write_to(const fs::path& path, int flags, mode_t mode, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

std::optional<std::string> read_whole_file(const std::string& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "re"), &std::fclose);
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (const std::size_t size = file ? std::fread(block.data(), 1, block.size(), file.get()) : 0) {
    bytes.append(block.data(), size);
    if (bytes.size() > max_bytes) throw UserError("{}: larger than the limit of {} MiB", path, max_bytes >> 20);
  }
  if (!file || std::ferror(file.get()) != 0) throw UserError("cannot read {}: {}", path, std::strerror(errno));
  return bytes;
}

std::optional<std::string> read_whole_file(const Location& location, const meta::Catalog* repository) {
  if (!location.in_repository) return read_whole_file(location.path);
  if (repository == nullptr) throw UserError("{} is in a repository, and this run has none", location.shown());
  std::optional<meta::Catalog::Artifact> artifact = repository->read(meta::Path(location.path));
  return artifact ? std::optional(std::move(artifact->bytes)) : std::nullopt;
}

void write_whole_file(const std::string& path, std::string_view bytes, Readers readers) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  const bool replaces = fs::is_regular_file(old);
  if (fs::exists(old) && !replaces) {
    if (!write_to(path, 0, 0, bytes)) throw UserError("cannot write {}: {}", path, std::strerror(errno));
    return;
  }
  const fs::path target = replaces ? fs::canonical(path) : fs::path(path);
  const fs::path draft = target.parent_path() / fmt::format(".samovar-{:08x}", std::random_device()());
  const mode_t mode =
      (replaces ? static_cast<mode_t>(old.permissions()) : 0666) & (readers == Readers::owner ? 0600 : 0777);
  if (write_to(draft, O_CREAT | O_EXCL, mode, bytes) && std::rename(draft.c_str(), target.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  fs::remove(draft, ignored);
  throw UserError("cannot write {}: {}", path, cause);
}

}  // namespace samovar::engine
