#include "auth/rights.h"

#include <algorithm>

#include <fmt/core.h>

namespace samovar::auth {

bool is_within(std::string_view key, std::string_view directory) {
  if (directory.empty() || !key.starts_with(directory)) return false;
  return directory == "/" || key.size() == directory.size() || key[directory.size()] == '/';
}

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

std::string names_of(Rights rights) {
  std::string names;
  for (const Right right : all_rights) {
    if (rights.has(right)) names.append(names.empty() ? "" : ",").append(name_of(right));
  }
  return names.empty() ? "none" : names;
}

Access Access::in(std::int64_t revision) const {
  Access then = *this;
  then.revision_ = revision;
  return then;
}

Access Access::on_server() const {
  Access there = *this;
  there.is_on_server_ = true;
  return there;
}

std::vector<std::string> Access::readable_below_key(std::string_view key) const {
  std::vector<std::string> keys;
  for (const Grant& grant : grants_) {
    if (holds(grant) && grant.gives(Right::read) && is_within(grant.directory_key, key)) {
      keys.push_back(grant.directory_key);
    }
  }
  std::ranges::sort(keys);
  std::vector<std::string> tops;
  for (const std::string& found : keys) {
    if (std::ranges::none_of(tops, [&](const std::string& top) { return is_within(found, top); }))
      tops.push_back(found);
  }
  return tops;
}

bool Access::allows_key(Right right, std::string_view key) const {
  return std::ranges::any_of(grants_, [&](const Grant& grant) {
    return holds(grant) && grant.gives(needed_for(right)) && is_within(key, grant.directory_key);
  });
}

void Access::refuse(Right right, std::string_view path) const {
  throw Forbidden(fmt::format("{} lacks the right '{}' on {}", user_, name_of(needed_for(right)), path));
}

}  // namespace samovar::auth
