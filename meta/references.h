#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "meta/document.h"
#include "meta/node_type.h"

/// What a document refers to. It is found through the roles of declared settings and, for a type that is not known,
/// through the tags that Kettle's types have in common. The results point into the document.
namespace samovar::meta {

/// How a step or entry names the transformation or job that it runs. The texts are as written, with their variables.
struct Callee {
  enum class By { nothing, file, name, id };

  /// The way that `method` states or, if that one is left blank, the first that is filled in. An id counts only if it
  /// is a path, as in a file repository.
  By by() const;

  /// The file name or repository path to look for, with the ending of its kind. `expand` replaces variables.
  /// Empty if nothing is named.
  std::string target(const std::function<std::string(std::string_view)>& expand) const;
  /// The same with the variables left in.
  std::string written() const;

  Kind kind = Kind::transformation;
  std::string method;
  std::string file;
  std::string name;
  std::string directory;
  std::string id;
};

/// Where a callee is, as far as can be told without running anything.
struct Resolution {
  enum class Outcome {
    in_repository,  ///< At `path`, whether or not anything is there.
    variable,       ///< Built from variables other than the caller's own directory.
    outside,        ///< A URL, a Windows or relative file name, or no valid path.
    unnamed,
  };

  Outcome outcome = Outcome::unnamed;
  std::optional<Path> path;
};

Resolution resolve(const Callee& callee, const Path& caller);

struct Call {
  /// Where the callee's texts stand, for rewriting them. Null for a tag that is absent.
  struct Elements {
    const Element* method = nullptr;
    const Element* file = nullptr;
    const Element* name = nullptr;
    const Element* directory = nullptr;
    const Element* id = nullptr;
  };

  const Node* node = nullptr;
  Callee callee;
  Elements elements;
};

std::vector<Call> find_calls(const Document& document, const NodeTypes& types);

/// A connection, table or file that a step or entry names.
struct Reference {
  const Node* node = nullptr;
  Role role = Role::none;            ///< connection, table, file_read or file_written.
  const Element* element = nullptr;  ///< Its text is the name, never blank.
  std::string_view connection;       ///< For a table: the connection of the same step or entry.
};

std::vector<Reference> find_references(const Document& document, const NodeTypes& types);

}  // namespace samovar::meta
