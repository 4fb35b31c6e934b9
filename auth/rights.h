#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace samovar::auth {

/// The values are stored.
enum class Right { read = 1, write = 2, run = 4, secrets = 8, admin = 16 };

inline constexpr std::array all_rights{Right::read, Right::write, Right::run, Right::secrets, Right::admin};

std::string_view name_of(Right right);
std::optional<Right> right_named(std::string_view name);

struct Rights {
  static Rights of(std::initializer_list<Right> rights);

  bool has(Right right) const { return (bits & static_cast<int>(right)) != 0; }
  void add(Right right) { bits |= static_cast<int>(right); }

  std::int64_t bits = 0;
};

/// "read,write", or "none".
std::string names_of(Rights rights);

/// Rights on a directory and all below it. A directory that has moved has one of these for each place it has had.
struct Grant {
  bool gives(Right right) const { return rights.has(right) || rights.has(Right::admin); }

  std::string directory_key;
  Rights rights;
  std::int64_t from = 0;  ///< The directory had this key from this revision up to, but not in, `until`.
  std::int64_t until = std::numeric_limits<std::int64_t>::max();
};

/// Whether a path is a directory or lies below it, by their keys.
bool is_within(std::string_view key, std::string_view directory);

class Forbidden : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What one user may do: the only place where that is decided. What no grant gives is denied, and `admin` on a
/// directory includes every other right there. A `Path` has `key()`, by which it is matched, and `text()`.
class Access {
 public:
  Access(std::string user, std::vector<Grant> grants) : user_(std::move(user)), grants_(std::move(grants)) {}

  const std::string& user() const { return user_; }
  const std::vector<Grant>& grants() const { return grants_; }

  /// The same grants, for paths as they were in a revision. So a directory that takes over another's name does not
  /// open up that one's past.
  Access in(std::int64_t revision) const;

  /// For a run on the server, where passwords do not reach the user: the right `run` then stands in for `secrets`.
  Access on_server() const;
  bool is_on_server() const { return is_on_server_; }
  Right needed_for(Right right) const { return is_on_server_ && right == Right::secrets ? Right::run : right; }

  template <typename Path>
  bool allows(Right right, const Path& path) const {
    return allows_key(right, path.key());
  }

  /// Throws Forbidden. Call it before looking for the path, so that the answer does not tell what exists.
  template <typename Path>
  void require(Right right, const Path& path) const {
    if (!allows(right, path)) refuse(right, path.text());
  }

  /// The keys of the directories below `directory` that a grant lets the user read, and that lie in no other such.
  template <typename Path>
  std::vector<std::string> readable_below(const Path& directory) const {
    return readable_below_key(directory.key());
  }

  /// Throws Forbidden unless the path can be read, or is a directory on the way to one that can.
  template <typename Path>
  void require_way(const Path& path) const {
    if (!allows(Right::read, path) && readable_below(path).empty()) refuse(Right::read, path.text());
  }

 private:
  bool holds(const Grant& grant) const { return grant.from <= revision_ && revision_ < grant.until; }
  std::vector<std::string> readable_below_key(std::string_view key) const;
  bool allows_key(Right right, std::string_view key) const;
  [[noreturn]] void refuse(Right right, std::string_view path) const;

  std::string user_;
  std::vector<Grant> grants_;
  std::int64_t revision_ = std::numeric_limits<std::int64_t>::max() - 1;
  bool is_on_server_ = false;
};

}  // namespace samovar::auth
