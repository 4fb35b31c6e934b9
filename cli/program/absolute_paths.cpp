#include "cli/program/absolute_paths.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "meta/text.h"

namespace samovar::cli {

std::string with_slashes(std::string_view name) {
  std::string path(name);
  std::ranges::replace(path, '\\', '/');
  return path.starts_with("file:") ? path.substr(5) : path;
}

bool is_on_windows(std::string_view name) {
  if (name.starts_with("\\\\")) return true;
  std::string path = with_slashes(name);
  path.erase(0, path.find_first_not_of('/'));
  return path.size() > 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path[1] == ':' && path[2] == '/';
}

bool is_absolute(std::string_view name) { return with_slashes(name).starts_with('/') || is_on_windows(name); }

std::string leading_folders(std::string_view name) {
  const std::string path = with_slashes(name);
  std::vector<std::string_view> parts = meta::split(path, '/');
  std::erase(parts, "");
  if (parts.empty()) return "/";
  parts.resize(std::clamp<std::size_t>(parts.size() - 1, 1, 3));
  std::string folders = name.starts_with("\\\\") ? "/" : "";
  for (const std::string_view part : parts) folders += fmt::format("{}{}", part.ends_with(':') ? "" : "/", part);
  return folders;
}

}  // namespace samovar::cli
