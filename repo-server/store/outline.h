#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "repo-server/store/lineage.h"
#include "repo-server/store/repository.h"

namespace samovar::store {

/// The rows that are derived from a file. They depend on its bytes alone, not on its path, so they belong to its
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
  using RowSink = std::function<void(std::string_view table, std::initializer_list<Value> row)>;

  Outline() = default;
  /// The document must have placeholders for its secrets.
  Outline(const meta::Document& document, const meta::NodeTypes& types);
  /// Of any stored bytes. Those that are not a document have only words and references.
  static Outline of(std::string_view bytes, const meta::NodeTypes& types);

  /// Each row has all the columns of its table.
  void each_row(Id blob, std::string_view release, const RowSink& visit) const;

  /// Roughly, in memory.
  std::size_t bytes() const;

  std::string name;
  std::string description;
  std::vector<Node> nodes;
  std::vector<Hop> hops;
  std::vector<Parameter> parameters;
  std::vector<Mention> references;
  std::optional<std::string> words;
};

/// Inserts the outlines of those blobs that have none.
void insert_outlines(Connection& sql, std::map<Id, const Outline*> outlines);

}  // namespace samovar::store
