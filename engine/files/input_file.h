#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/byte_source.h"
#include "engine/runtime/location.h"

/// The one way to find and read files: those of this machine, those of the repository that the session reads, and
/// those inside archives. Failures are UserErrors that name the file.
namespace samovar::engine {

class Session;
class ZipArchive;

struct FileName {
  enum class Wrapping { none, gzip, zip };

  /// What Location takes, and also `zip:FILE!/MEMBER` and `gz:FILE`.
  static FileName parse(std::string_view name, const Variables& variables);

  std::string url() const;
  /// For messages and for fields that hold the name: a plain path where there is one.
  std::string shown() const { return wrapping == Wrapping::none ? location.shown() : url(); }
  std::string short_name() const;
  /// Without the dot.
  std::string extension() const;
  FileName parent() const;
  /// The URL of the top of its file system or archive.
  std::string root_url() const;

  Location location;
  Wrapping wrapping = Wrapping::none;
  std::string member;  ///< Empty for the top of a zip file.
};

struct FileInfo {
  bool is_hidden() const { return name.short_name().starts_with('.'); }

  FileName name;
  bool exists = false;
  bool is_folder = false;
  std::int64_t size = 0;
  std::int64_t modified = 0;  ///< In milliseconds since 1970; 0 in a repository.
  /// Set if it was found in an archive, which then need not be searched again.
  std::shared_ptr<const ZipArchive> archive;
  std::size_t member = 0;
};

FileInfo inspect(const FileName& name, const Session& session);
/// What is in a folder, in no promised order. Links to folders are listed, and not followed.
std::vector<FileInfo> list_folder(const FileName& folder, bool with_subfolders, const Session& session);
/// The files in a zip file, in its order.
std::vector<FileInfo> list_zip(const FileName& file, const Session& session);

std::unique_ptr<ByteSource> open_input(const FileName& name, const Session& session);
std::unique_ptr<ByteSource> open_input(const FileInfo& file, const Session& session);
/// What cannot be read at any place as it is, such as a member of an archive, is first copied to a temporary file.
std::shared_ptr<const ByteStore> open_store(const FileName& name, const Session& session);

}  // namespace samovar::engine
