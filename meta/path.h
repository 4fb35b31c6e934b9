#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace samovar::meta {

/// What an artifact is, which its name's ending decides.
enum class Kind { transformation, job, connection, slave_server, partition_schema, cluster_schema, file };

constexpr bool is_runnable(Kind kind) { return kind == Kind::transformation || kind == Kind::job; }

/// "transformation", "slave server" and so on.
std::string_view name_of(Kind kind);
/// ".ktr", ".kjb" and so on; empty for a plain file.
std::string_view extension_of(Kind kind);
/// The XML element at the top of such a file; empty for a plain file.
std::string_view root_tag_of(Kind kind);
std::optional<Kind> kind_with_root_tag(std::string_view tag);

constexpr std::size_t max_name_bytes = 255;
constexpr std::size_t max_path_bytes = 1024;

/// An absolute place in a repository. It keeps its spelling and compares by key().
class Path {
 public:
  /// The root.
  Path() = default;
  /// Reads `text` from the root, resolving `.`, `..` and doubled slashes; a backslash counts as a slash. Throws
  /// UserError for a path that leaves the root, is too long, is not UTF-8 or holds a control character.
  explicit Path(std::string_view text);

  const std::string& text() const { return text_; }
  /// NFC and case-folded, so that every database and file system agrees on which paths are the same.
  const std::string& key() const { return key_; }

  bool is_root() const { return text_.size() == 1; }
  Path parent() const { return is_root() ? *this : *this / ".."; }
  /// The last part, with its ending.
  std::string_view name() const;
  /// The name without the ending of its kind: what Kettle calls the object.
  std::string_view stem() const;
  Kind kind() const;
  bool is_runnable() const { return meta::is_runnable(kind()); }
  /// True for `directory` itself too.
  bool is_within(const Path& directory) const;

  Path operator/(std::string_view relative) const { return Path(text_ + "/" + std::string(relative)); }
  bool operator==(const Path& other) const { return key_ == other.key_; }
  auto operator<=>(const Path& other) const { return key_ <=> other.key_; }

 private:
  std::string text_ = "/";
  std::string key_ = "/";
};

}  // namespace samovar::meta
