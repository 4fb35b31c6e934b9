#include "engine/files/whole_file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "engine/files/hidden_machine.h"
#include "engine/files/output_file.h"
#include "engine/runtime/release_catalog.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

using File = std::unique_ptr<std::FILE, decltype(&std::fclose)>;

bool is_machine_hidden = false;

}  // namespace

void hide_machine_files() { is_machine_hidden = true; }

std::optional<std::string> read_whole_file(const std::string& path, std::size_t max_bytes) {
  if (is_machine_hidden) return std::nullopt;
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
  std::optional<meta::Catalog::Artifact> artifact = read_as_data(*repository, meta::Path(location.path));
  return artifact ? std::optional(std::move(artifact->bytes)) : std::nullopt;
}

void write_whole_file(const std::string& path, std::string_view bytes, Readers readers) {
  OutputFile file({std::filesystem::absolute(path)}, {.owner_only = readers == Readers::owner});
  file.write(bytes);
  file.commit();
}

}  // namespace samovar::engine
