#include "engine/catalogs/folder_catalog.h"

#include <algorithm>
#include <filesystem>

#include "engine/files/whole_file.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {

namespace fs = std::filesystem;

FolderCatalog::FolderCatalog(std::string folder) : folder_(std::move(folder)) {
  if (std::error_code error; !fs::is_directory(folder_, error)) throw UserError("{} is not a folder", folder_);
}

std::optional<std::vector<meta::Catalog::Entry>> FolderCatalog::list(const meta::Path& directory) const {
  const std::optional<meta::Path> found = find(directory);
  if (!found || !fs::is_directory(folder_ + found->text())) return std::nullopt;
  return entries_of(*found);
}

std::optional<meta::Catalog::Artifact> FolderCatalog::read(const meta::Path& path) const {
  const std::optional<meta::Path> found = find(path);
  if (!found || !fs::is_regular_file(folder_ + found->text())) return std::nullopt;
  std::optional<std::string> bytes = read_whole_file(folder_ + found->text());
  if (!bytes) return std::nullopt;
  return Artifact{*found, std::move(*bytes)};
}

std::optional<meta::Path> FolderCatalog::find(const meta::Path& path) const {
  if (std::error_code error; path.is_root() || fs::exists(folder_ + path.text(), error)) return path;
  for (const Entry& entry : list(path.parent()).value_or(std::vector<Entry>())) {
    if (entry.path == path) return entry.path;
  }
  return std::nullopt;
}

std::vector<meta::Catalog::Entry> FolderCatalog::entries_of(const meta::Path& directory) const {
  std::error_code error;
  const fs::directory_iterator files(folder_ + directory.text(), error);
  if (error) throw UserError("cannot read {}{}: {}", folder_, directory.text(), error.message());
  std::vector<Entry> entries;
  for (const fs::directory_entry& file : files) {
    const std::string name = file.path().filename();
    const bool can_be_named = !meta::find_invalid_utf8(name) && std::ranges::none_of(name, [](unsigned char byte) {
      return byte < ' ' || byte == 0x7f || byte == '\\';
    });
    if (!can_be_named || name.starts_with('.') || (directory.is_root() && name == "repository.log")) continue;
    entries.push_back({directory / name, file.is_directory(error)});
  }
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) { return left.path < right.path; });
  return entries;
}

}  // namespace samovar::engine
