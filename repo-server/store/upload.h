#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/connections.h"
#include "meta/secrets.h"
#include "repo-server/store/blobs.h"
#include "repo-server/store/outline.h"

namespace samovar::store {

/// A file made ready to be stored: checked, concealed, hashed, compressed and outlined. All that is done before a
/// commit takes its lock, and leaves about a tenth of the file in memory.
struct Upload {
  struct Call {
    std::string node;
    int line = 0;
    meta::Path callee;
  };

  /// A connection that the document has a copy of, or only names.
  struct Embedded {
    bool is_absent() const { return sha256.empty(); }

    std::string name;
    int line = 0;
    int last_line = 0;
    meta::ConnectionSettings settings;
    std::string sha256;  ///< Of the settings.
    std::string markup;  ///< As it was sent, with its passwords.
  };

  /// `source` names the file in messages. Throws UserError if it is not what the path's ending says, short of a
  /// transformation for a job or the reverse, which Kettle too can save and run.
  static Upload prepare(const meta::Path& path, std::string_view bytes, const std::string& source,
                        const meta::NodeTypes& types);

  /// Roughly, in memory.
  std::size_t bytes() const;

  PackedBlob blob;
  meta::Concealed concealed;  ///< Without its bytes, which are in `blob`.
  std::optional<Outline> outline;
  std::vector<Call> calls;            ///< Those that name a place in the repository.
  std::vector<Embedded> connections;  ///< In the order of their names' keys.
  std::vector<std::string> unknown_types;
  bool has_wrong_ending = false;  ///< A transformation that is named as a job, or the reverse.
};

/// The calls of a document at `path` that name a place in the repository.
std::vector<Upload::Call> calls_of(const meta::Document& document, const meta::Path& path,
                                   const meta::NodeTypes& types);

}  // namespace samovar::store
