#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/expressions/value.h"

namespace samovar::engine::expressions {

/// An expression as it is written, before its names are looked up.
struct Syntax {
  enum class Kind {
    literal,
    name,       ///< A field or, in Java, a class or package.
    operation,  ///< `text` is the operator: also `?:`, `[]`, and a cast such as `(int)`.
    call,       ///< A formula's function, in capitals, or the class after Java's `new`.
    member,     ///< Of the first part.
    method,     ///< Of the first part, with the others as arguments.
  };

  static constexpr int max_depth = 500;

  Kind kind = Kind::literal;
  std::string text;
  std::vector<Syntax> parts;
  Value value;
  int depth = 1;
};

/// These throw UserError, with the place in the text.
Syntax parse_formula(std::string_view text);
Syntax parse_java(std::string_view text);

}  // namespace samovar::engine::expressions
