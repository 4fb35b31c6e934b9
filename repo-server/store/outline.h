#pragma once

#include <map>
#include <string>
#include <vector>

#include "meta/references.h"
#include "repo-server/store/repository.h"

namespace samovar::store {

/// The rows that are derived from a document. They depend on its bytes alone, not on its path, so they belong to its
/// blob and serve every revision that holds it.
struct Outline {
  struct Node {
    std::string name;
    std::string type;
    int copy = 0;
  };
  struct Hop {
    std::string from;
    int from_copy = 0;
    std::string to;
    int to_copy = 0;
    bool enabled = true;
    std::string_view followed;
  };
  struct Parameter {
    std::string name;
    std::string default_value;
    std::string description;
  };
  struct Reference {
    std::int64_t node = 0;
    std::string_view role;
    std::string target;
    std::string connection;
  };

  /// The document must have placeholders for its secrets.
  Outline(const meta::Document& document, const meta::NodeTypes& types);

  /// Roughly, in memory.
  std::size_t bytes() const;

  std::string name;
  std::string description;
  std::vector<Node> nodes;
  std::vector<Hop> hops;
  std::vector<Parameter> parameters;
  std::vector<Reference> references;
};

/// Inserts the outlines of those blobs that have none.
void insert_outlines(Connection& sql, std::map<Id, const Outline*> outlines);

}  // namespace samovar::store
