#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace samovar::engine {

/// The variables and parameters of one job or transformation. A callee starts from a copy of its caller's.
/// Thread-safe.
class Variables {
 public:
  using Map = std::map<std::string, std::string, std::less<>>;

  Variables() = default;
  Variables(const Variables& other) : values_(other.all()) {}
  Variables& operator=(const Variables&) = delete;

  std::optional<std::string> get(std::string_view name) const;
  /// Whether the variable is Y, yes or true, in any case.
  bool is_on(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void remove(std::string_view name);
  Map all() const;

  /// Replaces `%%NAME%%`, then `${NAME}`, then `$[41,42]`. An unknown name stays as written, and a value's own
  /// variables are replaced in turn. Throws UserError for a variable that is defined by itself.
  std::string expand(std::string_view text) const;

 private:
  mutable std::mutex mutex_;
  Map values_;
};

}  // namespace samovar::engine
