#include "auth/rights.h"

#include <algorithm>

#include <fmt/core.h>

namespace samovar::auth {
namespace {

bool is_within(std::string_view key, std::string_view directory) {
  if (directory.empty() || !key.starts_with(directory)) return false;
  return directory == "/" || key.size() == directory.size() || key[directory.size()] == '/';
}

}  // namespace

std::string_view name_of(Right right) {
  switch (right) {
    case Right::read: return "read";
    case Right::write: return "write";
    case Right::run: return "run";
    case Right::secrets: return "secrets";
    case Right::admin: return "admin";
  }
  return {};
}

std::optional<Right> right_named(std::string_view name) {
  const auto* found = std::ranges::find(all_rights, name, name_of);
  return found != all_rights.end() ? std::optional(*found) : std::nullopt;
}

Rights Rights::of(std::initializer_list<Right> rights) {
  Rights all;
  for (const Right right : rights) all.add(right);
  return all;
}

bool Access::allows_key(Right right, std::string_view key) const {
  return std::ranges::any_of(grants_, [&](const Grant& grant) {
    return (grant.rights.has(right) || grant.rights.has(Right::admin)) && is_within(key, grant.directory_key);
  });
}

void Access::refuse(Right right, std::string_view path) const {
  throw Forbidden(fmt::format("{} lacks the right '{}' on {}", user_, name_of(right), path));
}

}  // namespace samovar::auth
