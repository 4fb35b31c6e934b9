#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/text/utf16.h"
#include "meta/error.h"

/// What the engine and the module `javascript` pass between them. The module holds JavaScriptCore and the library in
/// modules/javascript/library, which calls the engine's functions as methods of `host`.
namespace samovar::engine {

/// A copy of a JavaScript value. Any other kind, and undefined, arrives as null.
struct ScriptValue {
  /// A Uint8Array on the way in, and any typed array on the way out.
  struct Bytes {
    std::string data;
  };
  using List = std::vector<ScriptValue>;

  ScriptValue() = default;
  ScriptValue(bool flag) : held(flag) {}
  ScriptValue(double number) : held(number) {}
  template <std::integral Integer>
  ScriptValue(Integer number) : held(static_cast<double>(number)) {}
  ScriptValue(std::u16string units) : held(std::move(units)) {}
  ScriptValue(std::string_view utf8) : held(to_utf16(utf8)) {}
  ScriptValue(const std::string& utf8) : held(to_utf16(utf8)) {}
  ScriptValue(const char*) = delete;
  ScriptValue(Bytes data) : held(std::move(data)) {}
  ScriptValue(List items) : held(std::move(items)) {}

  bool is_null() const { return std::holds_alternative<std::monostate>(held); }

  // These throw UserError for a value of another kind.
  bool flag() const { return as<bool>("true or false"); }
  double number() const { return as<double>("a number"); }
  const std::u16string& units() const { return as<std::u16string>("text"); }
  std::string text() const { return to_utf8(units()); }
  const std::string& bytes() const { return as<Bytes>("an array of bytes").data; }
  const List& list() const { return as<List>("a list"); }
  /// The range is that of a JavaScript date, in milliseconds.
  std::int64_t whole() const {
    if (number() >= -8.64e15 && number() <= 8.64e15) return static_cast<std::int64_t>(number());
    throw UserError("{} is out of range", number());
  }
  /// Null past the end of the list.
  const ScriptValue& operator[](std::size_t index) const {
    static const ScriptValue none;
    return index < list().size() ? list()[index] : none;
  }

  std::variant<std::monostate, bool, double, std::u16string, Bytes, List> held;

 private:
  template <typename Kind>
  const Kind& as(std::string_view what) const {
    if (const Kind* value = std::get_if<Kind>(&held)) return *value;
    throw UserError("an argument is not {}", what);
  }
};

/// Ends a script, whatever it tries to catch.
class Uncatchable : public UserError {
 public:
  using UserError::UserError;
};

/// Takes the list of its arguments. A plain UserError becomes an error that the script can catch.
using HostFunction = std::function<ScriptValue(ScriptValue&& arguments)>;
using HostFunctions = std::map<std::string, HostFunction>;

/// One global scope, with the library loaded. For one thread.
class Interpreter {
 public:
  struct Limits {
    std::stop_token stop;
    std::size_t memory_bytes = 0;  ///< For the values that scripts can still reach.
  };

  virtual ~Interpreter() = default;

  /// Calls one of the library's `entries`. Throws UserError if the script fails or passes the memory limit, Stopped on
  /// a stop, and whatever a host function threw that the script could not catch.
  virtual ScriptValue call(std::string_view entry, ScriptValue::List arguments) = 0;
};

/// What the module exports.
extern "C" void samovar_make_interpreter(HostFunctions functions, Interpreter::Limits limits,
                                         std::unique_ptr<Interpreter>& interpreter);

/// The full names of the Java classes that the library imitates, which the build takes from its files.
std::span<const std::string_view> imitated_java_classes();

}  // namespace samovar::engine
