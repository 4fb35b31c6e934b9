#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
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

/// Rights on a directory and all below it.
struct Grant {
  std::string directory_key;
  Rights rights;
};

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

  template <typename Path>
  bool allows(Right right, const Path& path) const {
    return allows_key(right, path.key());
  }

  /// Throws Forbidden. Call it before looking for the path, so that the answer does not tell what exists.
  template <typename Path>
  void require(Right right, const Path& path) const {
    if (!allows(right, path)) refuse(right, path.text());
  }

 private:
  bool allows_key(Right right, std::string_view key) const;
  [[noreturn]] void refuse(Right right, std::string_view path) const;

  std::string user_;
  std::vector<Grant> grants_;
};

}  // namespace samovar::auth
