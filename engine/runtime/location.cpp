#include "engine/runtime/location.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "meta/error.h"

namespace samovar::engine {
namespace {

constexpr std::string_view file_scheme = "file:";
constexpr std::string_view repository_scheme = "repo:";

/// A `%` that starts no escape stands for itself, since users append plain names to a directory's URL.
std::string unescaped(std::string_view url) {
  std::string path;
  for (std::size_t at = 0; at < url.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = url.data() + at + 1;
    const bool escape =
        url[at] == '%' && at + 2 < url.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += escape ? static_cast<char>(byte) : url[at];
    if (escape) at += 2;
  }
  return path;
}

}  // namespace

Location Location::parse(std::string_view name) {
  if (name.empty()) throw UserError("no file name is given");
  if (name.starts_with(repository_scheme)) return of(meta::Path(unescaped(name.substr(repository_scheme.size()))));

  std::string path(name);
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with(file_scheme)) {
    path = "/" + unescaped(std::string_view(path).substr(file_scheme.size()));
  } else if (const std::size_t colon = path.find("://"); colon < path.find('/') && colon > 1) {
    // Only the scheme is shown: the rest may hold a password.
    throw UserError("files named with '{}://' are not supported", path.substr(0, colon));
  }
  if (path.find('\0') != std::string::npos) throw UserError("the file name {:?} holds a NUL", path);
  const std::size_t start = std::min(path.find_first_not_of('/'), path.size());
  if (path.size() > start + 2 && std::isalpha(static_cast<unsigned char>(path[start])) != 0 &&
      path.compare(start + 1, 2, ":/") == 0) {
    throw UserError("'{}' is on a Windows drive, which this machine does not have", name);
  }
  if (start > 1) path.erase(0, start - 1);
  return {std::filesystem::absolute(path).lexically_normal(), false};
}

std::string Location::url() const {
  std::string text = fmt::format("{}//", in_repository ? repository_scheme : file_scheme);
  for (const char letter : path) text += letter == '%' ? std::string_view("%25") : std::string_view(&letter, 1);
  return text;
}

Location Location::parent() const { return {std::filesystem::path(path).parent_path(), in_repository}; }

}  // namespace samovar::engine
