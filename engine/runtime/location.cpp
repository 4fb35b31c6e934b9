#include "engine/runtime/location.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "engine/runtime/variables.h"
#include "meta/error.h"
#include "meta/text.h"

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

bool starts_with_drive(std::string_view path) {
  return path.size() >= 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path[1] == ':' &&
         (path.size() == 2 || path[2] == '/');
}

/// One spelling for all that mean the same: forward slashes, none doubled, no `file:`, and no slash before a drive.
std::string plain_spelling(std::string_view name) {
  std::string path(name);
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with(file_scheme)) path = "/" + unescaped(std::string_view(path).substr(file_scheme.size()));
  if (path.starts_with(repository_scheme)) path = unescaped(path);
  path.erase(std::ranges::unique(path, [](char one, char next) { return one == '/' && next == '/'; }).begin(),
             path.end());
  if (path.starts_with('/') && starts_with_drive(std::string_view(path).substr(1))) path.erase(0, 1);
  return path;
}

/// What follows `folder` in `path`, if it is that folder or lies below. Windows names match in any letter case.
std::optional<std::string> rest_below(const std::string& path, std::string_view folder) {
  std::string start = plain_spelling(folder);
  if (start.ends_with('/')) start.pop_back();
  if (path.size() < start.size() || (path.size() > start.size() && path[start.size()] != '/')) return std::nullopt;
  const std::string_view front = std::string_view(path).substr(0, start.size());
  const bool is_windows = starts_with_drive(start) || folder.starts_with('\\');
  if (is_windows ? meta::name_key(front) != meta::name_key(start) : front != start) return std::nullopt;
  return path.substr(start.size());
}

}  // namespace

Location Location::parse(std::string_view name, const Variables& variables) {
  const std::string map = variables.get("SAMOVAR_PATH_MAP").value_or("");
  if (map.empty() || name.empty()) return parse(name);
  const std::string path = plain_spelling(name);
  std::optional<std::string> shortest_rest;
  std::string_view destination;
  for (const std::string_view rule : meta::split(map, ';')) {
    if (meta::trimmed(rule).empty()) continue;
    const std::size_t sign = rule.find('=');
    const std::string_view from = meta::trimmed(rule.substr(0, sign));
    const std::string_view to = sign < rule.size() ? meta::trimmed(rule.substr(sign + 1)) : "";
    if (from.empty() || to.empty()) throw UserError("'{}' in the path map is not FROM=TO", rule);
    std::optional<std::string> rest = rest_below(path, from);
    // A name that a step made from a redirected one must not be redirected again.
    const std::optional<std::string> arrived = rest_below(path, to);
    if (!rest || (arrived && arrived->size() < rest->size())) continue;
    if (shortest_rest && shortest_rest->size() <= rest->size()) continue;
    shortest_rest = std::move(rest);
    destination = to;
  }
  if (!shortest_rest) return parse(name);
  const Location folder = parse(destination);
  const std::string whole = folder.path + *shortest_rest;
  return folder.in_repository ? of(meta::Path(whole)) : parse(whole);
}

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
  if (path.size() > start + 2 && starts_with_drive(std::string_view(path).substr(start))) {
    throw UserError("'{}' is on a Windows drive, which this machine does not have; a path map can redirect it", name);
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
