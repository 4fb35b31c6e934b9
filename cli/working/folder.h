#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "engine/files/descriptor.h"
#include "meta/path.h"

namespace samovar::cli {

/// One version of an artifact. With an id of 0, none.
struct Version {
  bool exists() const { return id != 0; }

  std::int64_t id = 0;
  std::int64_t number = 0;
  std::int64_t revision = 0;  ///< That made it.
  meta::Path path;
  std::string name;  ///< Where it goes in a working folder.
};

struct Tracked {
  Version base;  ///< What the file was made from.
  /// The server's, while a conflict keeps it out of the file.
  std::optional<Version> incoming;
};

/// A working folder: its files, which have names relative to it, and what `.samovar` says of them. Only one command
/// at a time has it open. Failures are UserErrors. docs/working-folders.md has the format.
class WorkingFolder {
 public:
  /// The one that the current folder is in.
  static std::optional<std::filesystem::path> find();
  static WorkingFolder open();
  /// Makes one that holds nothing yet.
  WorkingFolder(const std::filesystem::path& root, std::string server, meta::Path top, bool with_secrets);

  const std::filesystem::path& root() const { return root_; }
  /// The name of a file that the user gave relative to the current folder, or by its path in the repository.
  std::string name_of(const std::string& operand) const;
  /// Where a new file would go in the repository. Nothing if that is outside the directory.
  std::optional<meta::Path> path_of(const std::string& name, bool is_directory = false) const;

  /// Nothing unless it is a regular file.
  std::optional<std::string> read(const std::string& name) const;
  bool is_taken(const std::string& name) const;
  void write(const std::string& name, std::string_view bytes) const;
  /// Keeps local work that is about to be replaced, and returns where.
  std::string keep_copy(const std::string& name, std::string_view bytes) const;

  bool has_stored(const Version& version) const;
  /// Empty for no version.
  std::string stored(const Version& version) const;
  void store(const Version& version, std::string_view bytes) const;

  /// Writes the state in one step, and then drops the stored versions that it no longer names.
  void save() const;

  std::string url;
  meta::Path directory;
  bool has_secrets = false;
  std::int64_t revision = 0;  ///< Of the last update.
  std::list<Tracked> files;
  std::set<std::string> directories;

 private:
  explicit WorkingFolder(std::filesystem::path root);

  void lock();
  void write_state() const;
  std::filesystem::path stored_file(const Version& version) const;

  std::filesystem::path root_;
  engine::Descriptor lock_;
};

/// Whether Kettle looks for artifacts of this kind only at the root of a file repository.
bool belongs_at_root(meta::Kind kind);
/// Whether a file or folder with this last name has no part in a working folder.
bool is_ignored(std::string_view name);

}  // namespace samovar::cli
