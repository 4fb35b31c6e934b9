#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace samovar::engine {

struct ScriptToken {
  enum class Kind {
    name,      ///< Or a keyword.
    property,  ///< A name after a dot.
    literal,
    mark,
    markup,  ///< Of an XML literal: from its start or a `}`, to its end or a `{`.
    xml,     ///< Where other E4X starts.
  };

  /// Never true of a property or a literal.
  bool is(std::initializer_list<std::string_view> words) const {
    return (kind == Kind::name || kind == Kind::mark) && std::ranges::find(words, text) != words.end();
  }

  Kind kind = Kind::mark;
  std::string_view text;
  int line = 0;
  std::size_t depth = 0;  ///< How many brackets are around it. A bracket is outside itself.
  bool in_function = false;
};

/// JavaScript without its comments. The tokens are views of `script`.
std::vector<ScriptToken> tokens_of(std::string_view script);

}  // namespace samovar::engine
