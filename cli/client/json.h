#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace samovar::cli {

/// A JSON object, behind a header that is cheap to include. A member that is absent, or of another type than the one
/// asked for, reads as empty.
class Json {
 public:
  Json();
  Json(const Json& other);
  Json& operator=(const Json& other);
  ~Json();

  /// Throws UserError unless `text` is a JSON object.
  static Json parse(std::string_view text);
  /// On one line.
  std::string dump() const;

  bool has(std::string_view name) const;
  std::string text(std::string_view name) const;
  std::int64_t number(std::string_view name) const;
  bool flag(std::string_view name) const;
  Json object(std::string_view name) const;
  std::vector<Json> objects(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;

  /// Sets each member of `other`.
  Json& add(const Json& other);
  Json& set_text(std::string_view name, std::string_view value);
  Json& set_number(std::string_view name, std::int64_t value);
  Json& set_flag(std::string_view name, bool value);
  Json& set_objects(std::string_view name, const std::vector<Json>& values);
  Json& set_texts(std::string_view name, const std::vector<std::string>& values);

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace samovar::cli
