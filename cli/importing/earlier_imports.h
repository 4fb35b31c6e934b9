#pragma once

#include <map>
#include <optional>
#include <set>

#include "cli/client/client.h"

/// What a server remembers of the imports from one Kettle database repository. docs/kettle-repository.md has the form.
namespace samovar::cli {

/// An object as Kettle had it.
struct KettleVersion {
  /// Throws UserError if the bytes are malformed.
  KettleVersion(std::int64_t kettle_id, std::string file, const meta::Path& path, const meta::Path& destination);

  /// With the comment that marks it as Kettle's own, and makes it differ from every earlier version.
  std::string stamped(std::int64_t revision) const;
  /// Kettle uses ids again.
  bool is_same_object(const KettleVersion& other) const;

  std::int64_t id;
  std::string bytes;
  meta::Path place;  ///< By the name and directory that it holds.
  std::string created;
};

/// The file that keeps Kettle's version beside an artifact into which it was merged.
meta::Path base_file_of(const meta::Path& artifact);

class EarlierImports {
 public:
  /// An artifact that an import has made or changed.
  struct Trace {
    KettleVersion base;                   ///< As of the last import.
    meta::Path path;                      ///< Where it is now, or was last.
    std::optional<std::string> bytes;     ///< As it is now, without a stamp. Nothing if it has been deleted here.
    std::optional<meta::Path> base_file;  ///< If `base` is from one.
  };

  /// `mark` ends the message of each commit of these imports. Reads the newest revision, with its secrets.
  EarlierImports(Client& client, meta::Path destination, std::string_view mark);

  bool empty() const { return imports_.empty(); }
  std::int64_t revision() const { return revision_; }
  /// Of the artifacts below the destination, and of those that have left one of `places`.
  std::vector<Trace> traces(const std::set<meta::Path>& places) const;

  /// Without a stamp.
  std::optional<std::string> bytes_at(const meta::Path& path) const;
  /// The same, exactly as it is stored.
  const std::string& stored(const meta::Path& path) const { return entries_.at(path).bytes; }
  bool has(const meta::Path& path) const { return entries_.contains(path); }
  /// Whether there has been an import, and something at this path.
  bool has_had(const meta::Path& path) const { return !imports_.empty() && !history(path).empty(); }

 private:
  struct Entry {
    std::int64_t revision = 0;
    std::int64_t version = 0;
    std::string bytes;
  };

  /// The newest commit comes first.
  std::vector<Json> history(const meta::Path& path) const;
  std::optional<std::string> content(const meta::Path& path, std::int64_t revision) const;
  std::optional<KettleVersion> version_in(std::optional<std::string> bytes, const meta::Path& path) const;
  std::optional<Trace> trace(const meta::Path& path) const;

  Client& client_;
  meta::Path destination_;
  std::int64_t revision_;
  std::set<std::int64_t> imports_;
  std::map<meta::Path, Entry> entries_;
};

}  // namespace samovar::cli
