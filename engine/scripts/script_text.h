#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meta/settings.h"

/// What can be learnt of JavaScript, and done to it, from its tokens alone. Any text is accepted: finding syntax errors
/// is left to the interpreter.
namespace samovar::engine {

enum class ScriptForm {
  program,       ///< As it is.
  declarations,  ///< With `var` for the outermost `let` and `const`, to be declared and never run.
  function_body  ///< Without `var` outside functions, so that run as a function it assigns to those declarations.
};

/// With Rhino's `for each` and `==` turned into standard JavaScript. Every line stays where it was.
std::string translate_script(std::string_view script, ScriptForm form);

/// Whether the script uses this name as a variable, outside comments and strings.
bool uses_name(std::string_view script, std::string_view name);

struct NamedScript {
  std::string_view name;
  std::string_view text;
};

/// Refuses E4X, async functions, and each Java class that the library does not imitate, in scripts that share one
/// scope.
void refuse_unsupported_code(meta::Form& form, std::string_view path, std::span<const NamedScript> scripts);

}  // namespace samovar::engine
