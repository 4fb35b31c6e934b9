#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "meta/catalog.h"
#include "meta/document.h"

namespace samovar::engine {

/// A server's repository as one run sees it. Its documents come with the connections that the run is to use.
class ReleaseCatalog : public meta::Catalog {
 public:
  struct Release {
    std::int64_t revision = 0;
    std::string tag;               ///< Empty unless a tag gave the revision.
    std::int64_t connections = 0;  ///< The revision of the shared connections.
    std::string environment;       ///< Empty for none.
    std::int64_t environment_version = 0;
    std::map<std::string, std::string> variables;
  };

  virtual const Release& release() const = 0;
  /// For a step that reads the artifact as a file. On the server, a document then comes without its passwords.
  virtual std::optional<Artifact> read_as_data(const meta::Path& path) const = 0;

  /// For the log: "revision 12 (tag prod) in the environment prod (version 3), with the connections of revision 15".
  std::string described() const;

  /// For a document from outside the repository. Throws UserError if the run is in an environment and the document has
  /// connections, which the environment cannot have allowed.
  void admit(const meta::Document& document) const;
};

/// The same for any catalog.
std::optional<meta::Catalog::Artifact> read_as_data(const meta::Catalog& catalog, const meta::Path& path);

}  // namespace samovar::engine
