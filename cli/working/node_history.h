#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cli/program/remote.h"
#include "meta/diff/diff.h"

namespace samovar::cli {

/// The history of each step or entry of a document, through moves of the document and renames of the step.
class NodeHistory {
 public:
  struct Node {
    std::string name;
    std::string type;
  };

  /// `node` is the name in the newest version. Returns whether the older changes of that node are wanted.
  using Visitor = std::function<bool(const std::string& node, const Json& commit, const std::vector<meta::Change>&)>;

  /// Of the first operand: PATH[@REV] or, in a working folder, a file's name.
  explicit NodeHistory(const Arguments& arguments);

  const std::vector<Node>& nodes() const { return nodes_; }
  /// Goes back through the commits that changed these nodes. Throws UserError for a name that the document lacks.
  void walk(const std::vector<std::string>& names, const Visitor& visit);

 private:
  struct Target {
    explicit Target(const Arguments& arguments);

    std::string server;
    Client::Query query;
  };

  std::string bytes_at(const Json& commit);

  Target target_;
  Client client_;
  std::vector<Json> commits_;  ///< The newest first, and no deletions.
  std::string path_;
  std::string newest_;
  std::vector<Node> nodes_;
};

}  // namespace samovar::cli
