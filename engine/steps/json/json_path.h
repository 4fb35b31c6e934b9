#pragma once

#include <forward_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/steps/json/json_document.h"
#include "engine/value/regex.h"

/// JSONPath in the dialect of Jayway, which Kettle uses. docs/files.md lists its syntax.
namespace samovar::engine::json {

constexpr std::size_t max_path_bytes = 4096;
constexpr int max_filter_depth = 32;

struct Condition;

struct Selector {
  enum class Form { names, indexes, slice, all, filter, function };

  Form form = Form::names;
  bool at_any_depth = false;
  std::vector<std::string> names;  ///< Keys, or the function's name.
  std::vector<int> indexes;        ///< Negative ones count from the end. A slice has its two bounds here.
  std::shared_ptr<const Condition> condition;
};

struct Path {
  bool starts_at_root = true;
  std::vector<Selector> selectors;
};

/// One of the three is set.
struct Operand {
  std::optional<Path> path;
  std::shared_ptr<const Document> literal;
  std::optional<Regex> pattern;
};

struct Condition {
  enum class Test {
    any_part,
    all_parts,
    no_part,
    exists,
    equal,
    unequal,
    less,
    at_most,
    greater,
    at_least,
    matches,
    in,
    not_in,
    contains,
    subset_of,
    any_of,
    none_of,
    size,
    empty
  };

  Test test = Test::exists;
  std::vector<Condition> parts;
  Operand left;
  Operand right;
};

/// `text` must be UTF-8. Throws UserError, with the place, if it is malformed or past a limit.
Path parse_path(std::string_view text);

/// A value, or a place where the path led to none.
struct Match {
  enum class Gap {
    none,
    leaf,    ///< An object lacks the path's last key.
    parent,  ///< The way ended before that.
    scanned  ///< An object that `..` went through lacks the last key.
  };

  const Value* value = nullptr;
  Gap gap = Gap::none;
};

struct Matches {
  std::vector<Match> found;
  std::forward_list<Document> made;  ///< Values that are not in the document, such as what a function gives.
};

/// In the document's order. Throws UserError if it takes far more steps than the document has values.
Matches select(const Path& path, const Value& root);

}  // namespace samovar::engine::json
