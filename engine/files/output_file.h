#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/runtime/location.h"

namespace samovar::engine {

enum class Compression { none, gzip, zip };

/// A file being written. A regular file that is replaced is written under another name and takes its place only on
/// `commit`, so a run that fails leaves the last good one. Appends, pipes and devices are written in place.
/// Failures are UserErrors that name the file. For one thread.
class OutputFile {
 public:
  struct Options {
    bool append = false;
    bool create_folder = false;
    Compression compression = Compression::none;
    bool owner_only = false;  ///< For a file that holds passwords.
    int zip_level = 6;        ///< From 0, which only stores, to 9.
  };

  OutputFile(const Location& location, Options options);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Whether the file was there before.
  bool existed() const { return existed_; }
  /// Whether a second writer of this path would undo this one's work.
  bool replaces() const { return !draft_.empty(); }

  /// In a zip file: what is written from now on goes under this name. A member that is known to stay below 4 GiB does
  /// without Zip64, which office programs may refuse. `modified` is in milliseconds since 1970, or 0 for now.
  void begin_member(const std::string& name, bool may_be_huge = true, std::int64_t modified = 0);
  /// Not buffered.
  void write(std::string_view bytes);
  /// Lets go of the descriptor until the next write, if the kind of file allows.
  void rest();
  /// Ends the writing and lets go of the descriptor for good. Only `commit` may follow.
  void seal();
  void commit();

  class Sink;

 private:
  void create_draft(unsigned mode, unsigned owner, unsigned group);
  void open_sink(int flags);

  std::string path_;
  std::string draft_;
  Options options_;
  bool existed_ = false;
  bool is_regular_ = true;
  bool is_sealed_ = false;
  std::unique_ptr<Sink> sink_;
};

}  // namespace samovar::engine
