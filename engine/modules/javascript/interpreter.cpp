#include "engine/scripts/interpreter.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <fstream>
#include <list>
#include <mutex>

#include <JavaScriptCore/JavaScript.h>
#include <jsc/jsc.h>
#include <unistd.h>

#include "engine/modules/javascript/library.h"
#include "engine/runtime/exchange.h"

// JavaScriptCore exports these, and Debian installs no header for them.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void JSContextGroupSetExecutionTimeLimit(JSContextGroupRef, double seconds, bool (*ends)(JSContextRef, void*), void*);
void JSContextGroupClearExecutionTimeLimit(JSContextGroupRef);
void JSSynchronousGarbageCollectForDebugging(JSContextRef);
JSObjectRef JSGetMemoryUsageStatistics(JSContextRef);
void JSLock(JSContextRef);
void JSUnlock(JSContextRef);
}
// NOLINTEND(readability-identifier-naming)

namespace samovar::engine {
namespace {

/// How often a running script is checked for a stop and for its memory.
constexpr std::chrono::duration<double> check_interval = std::chrono::milliseconds(20);

void set_options() {
  // With signals instead, each check would throw the script's machine code away.
  jsc_options_set_boolean("usePollingTraps", TRUE);
}

std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

class String {
 public:
  explicit String(JSStringRef owned) : string_(owned, JSStringRelease) {}
  explicit String(const char* utf8) : String(JSStringCreateWithUTF8CString(utf8)) {}
  explicit String(std::u16string_view units) : String(copy_of(units)) {}

  operator JSStringRef() const { return string_.get(); }
  std::u16string units() const {
    if (!string_) return {};
    return {reinterpret_cast<const char16_t*>(JSStringGetCharactersPtr(*this)), JSStringGetLength(*this)};
  }

 private:
  /// Only from a C string does JavaScriptCore make a string of single bytes, which it handles faster.
  static JSStringRef copy_of(std::u16string_view units) {
    if (std::ranges::all_of(units, [](char16_t unit) { return unit > 0 && unit < 0x80; })) {
      std::string bytes(units.size(), '\0');
      std::ranges::transform(units, bytes.begin(), [](char16_t unit) { return static_cast<char>(unit); });
      return JSStringCreateWithUTF8CString(bytes.c_str());
    }
    return JSStringCreateWithCharacters(reinterpret_cast<const JSChar*>(units.data()), units.size());
  }

  std::unique_ptr<OpaqueJSString, decltype(&JSStringRelease)> string_;
};

/// Makes JavaScript values. The collector finds those on the stack, so none is kept anywhere else.
struct Maker {
  JSValueRef operator()(const ScriptValue& value) const { return std::visit(*this, value.held); }
  JSValueRef operator()(std::monostate /*null*/) const { return JSValueMakeNull(context); }
  JSValueRef operator()(bool flag) const { return JSValueMakeBoolean(context, flag); }
  JSValueRef operator()(double number) const { return JSValueMakeNumber(context, number); }
  JSValueRef operator()(const std::u16string& units) const { return JSValueMakeString(context, String(units)); }
  JSValueRef operator()(const ScriptValue::Bytes& bytes) const {
    JSObjectRef array = JSObjectMakeTypedArray(context, kJSTypedArrayTypeUint8Array, bytes.data.size(), nullptr);
    if (array == nullptr) throw std::bad_alloc();
    bytes.data.copy(static_cast<char*>(JSObjectGetTypedArrayBytesPtr(context, array, nullptr)), bytes.data.size());
    return array;
  }
  JSValueRef operator()(const ScriptValue::List& items) const {
    JSObjectRef array = JSObjectMakeArray(context, 0, nullptr, nullptr);
    for (unsigned index = 0; index < items.size(); ++index) {
      JSObjectSetPropertyAtIndex(context, array, index, (*this)(items[index]), nullptr);
    }
    return array;
  }

  JSContextRef context;
};

double number_in(JSContextRef context, JSObjectRef object, const char* property) {
  return JSValueToNumber(context, JSObjectGetProperty(context, object, String(property), nullptr), nullptr);
}

ScriptValue copy_of(JSContextRef context, JSValueRef value) {
  switch (JSValueGetType(context, value)) {
    case kJSTypeBoolean: return JSValueToBoolean(context, value);
    case kJSTypeNumber: return JSValueToNumber(context, value, nullptr);
    case kJSTypeString: return String(JSValueToStringCopy(context, value, nullptr)).units();
    case kJSTypeObject: break;
    default: return {};
  }
  JSObjectRef object = JSValueToObject(context, value, nullptr);
  if (JSValueIsArray(context, value)) {
    ScriptValue::List items(static_cast<std::size_t>(number_in(context, object, "length")));
    for (unsigned index = 0; index < items.size(); ++index) {
      items[index] = copy_of(context, JSObjectGetPropertyAtIndex(context, object, index, nullptr));
    }
    return items;
  }
  const auto* buffer = static_cast<const char*>(JSObjectGetTypedArrayBytesPtr(context, object, nullptr));
  if (buffer == nullptr) return ScriptValue::Bytes{};
  return ScriptValue::Bytes{{buffer + JSObjectGetTypedArrayByteOffset(context, object, nullptr),
                             JSObjectGetTypedArrayByteLength(context, object, nullptr)}};
}

class JavaScriptCore final : public Interpreter {
 public:
  JavaScriptCore(HostFunctions functions, Limits limits)
      : functions_(std::move(functions)),
        limits_(std::move(limits)),
        measure_at_(resident_bytes() + limits_.memory_bytes) {
    JSObjectRef host = JSObjectMake(context(), nullptr, nullptr);
    for (const auto& [name, function] : functions_) add(host, name.c_str(), &function);
    add(host, "evaluate", nullptr);

    JSValueRef error = nullptr;
    JSValueRef made =
        JSEvaluateScript(context(), String(script_library().data()), nullptr, String("library"), 1, &error);
    if (error == nullptr) made = apply(made, host, &error);
    if (error != nullptr) throw std::logic_error("the script library does not load: " + text_of(error));
    JSValueProtect(context(), enter_ = made);
    start_checks();
  }

  ~JavaScriptCore() override {
    JSContextGroupClearExecutionTimeLimit(JSContextGetGroup(context()));
    JSValueUnprotect(context(), enter_);
  }

  ScriptValue call(std::string_view entry, ScriptValue::List arguments) override {
    // Many short calls never reach the time limit, and yet may fill the memory.
    if (std::chrono::steady_clock::now() - checked_ > check_interval) check();
    JSValueRef error = nullptr;
    JSValueRef result = nullptr;
    if (!ending_) {
      arguments.emplace(arguments.begin(), entry);
      result = apply(enter_, Maker{context()}(arguments), &error);
    }
    if (ending_) std::rethrow_exception(ending_);
    if (error != nullptr) throw UserError("{}", text_of(error));
    return copy_of(context(), result);
  }

 private:
  struct Binding {
    JavaScriptCore& interpreter;
    const HostFunction* function;  ///< Null for `evaluate`.
  };

  JSGlobalContextRef context() const { return context_.get(); }

  std::string text_of(JSValueRef value) const {
    return to_utf8(String(JSValueToStringCopy(context(), value, nullptr)).units());
  }

  JSValueRef apply(JSValueRef function, JSValueRef argument, JSValueRef* error) const {
    JSObjectRef callee = JSValueToObject(context(), function, nullptr);
    return JSObjectCallAsFunction(context(), callee, nullptr, 1, &argument, error);
  }

  void add(JSObjectRef host, const char* name, const HostFunction* function) {
    static const JSClassRef callable = [] {
      JSClassDefinition definition = kJSClassDefinitionEmpty;
      definition.callAsFunction = [](JSContextRef caller, JSObjectRef callee, JSObjectRef, std::size_t count,
                                     const JSValueRef* arguments, JSValueRef* error) {
        const Binding& binding = *static_cast<Binding*>(JSObjectGetPrivate(callee));
        // Each call of the API takes this lock, which is far cheaper if it is held already.
        JSLock(caller);
        const JSValueRef result = binding.interpreter.serve(binding.function, {arguments, count}, error);
        JSUnlock(caller);
        return result;
      };
      return JSClassCreate(&definition);
    }();
    bindings_.push_back({*this, function});
    JSObjectSetProperty(context(), host, String(name), JSObjectMake(context(), callable, &bindings_.back()), 0,
                        nullptr);
  }

  /// No C++ exception may pass through JavaScriptCore.
  JSValueRef serve(const HostFunction* function, std::span<const JSValueRef> arguments, JSValueRef* error) noexcept {
    std::string message;
    try {
      if (!is_ending()) {
        const JSValueRef result = function == nullptr ? evaluate(arguments, error) : run(*function, arguments);
        if (!is_ending()) return result;
      }
    } catch (const Uncatchable&) {
      ending_ = std::current_exception();
    } catch (const UserError& failure) {
      message = failure.what();
    } catch (...) {
      ending_ = std::current_exception();
    }
    const JSValueRef text = JSValueMakeString(context(), String(ending_ ? "the script was stopped" : message.c_str()));
    *error = JSObjectMakeError(context(), 1, &text, nullptr);
    return nullptr;
  }

  JSValueRef run(const HostFunction& function, std::span<const JSValueRef> arguments) const {
    ScriptValue::List given;
    given.reserve(arguments.size());
    for (const JSValueRef argument : arguments) given.push_back(copy_of(context(), argument));
    return Maker{context()}(function(std::move(given)));
  }

  /// Runs a text as a program, under a name that its stack frames get.
  JSValueRef evaluate(std::span<const JSValueRef> arguments, JSValueRef* error) {
    const String source(JSValueToStringCopy(context(), arguments[0], nullptr));
    const String name(JSValueToStringCopy(context(), arguments[1], nullptr));
    const JSValueRef result = JSEvaluateScript(context(), source, nullptr, name, 1, error);
    // Ending this program has used up the time limit, and its caller must end too.
    if (ending_) start_checks();
    return result;
  }

  /// The callback says whether to end the script, with an exception that no `catch` or `finally` sees.
  void start_checks() {
    const auto ends = [](JSContextRef, void* self) {
      auto& interpreter = *static_cast<JavaScriptCore*>(self);
      if (interpreter.check()) return true;
      interpreter.start_checks();
      return false;
    };
    JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(context()), check_interval.count(), ends, this);
  }

  bool is_ending() {
    if (!ending_ && limits_.stop.stop_requested()) ending_ = std::make_exception_ptr(Stopped{});
    return ending_ != nullptr;
  }

  /// Measuring the heap takes a full collection, so it waits until the process has grown enough for it to matter.
  bool check() {
    checked_ = std::chrono::steady_clock::now();
    if (is_ending() || resident_bytes() < measure_at_) return is_ending();
    JSSynchronousGarbageCollectForDebugging(context());
    const auto held = static_cast<std::size_t>(number_in(context(), JSGetMemoryUsageStatistics(context()), "heapSize"));
    const std::size_t limit = limits_.memory_bytes;
    if (held > limit) {
      ending_ = std::make_exception_ptr(
          UserError("the script holds more than the limit of {} MB, which SAMOVAR_MEMORY_MB sets", limit >> 20));
    } else {
      measure_at_ = resident_bytes() + std::max(limit - held, limit / 8);
    }
    return is_ending();
  }

  HostFunctions functions_;
  std::list<Binding> bindings_;
  Limits limits_;
  std::size_t measure_at_;  ///< The resident size of the process.
  std::chrono::steady_clock::time_point checked_ = std::chrono::steady_clock::now();
  std::exception_ptr ending_;  ///< Why the script must end. From then on, host functions refuse to work.
  std::unique_ptr<OpaqueJSContext, decltype(&JSGlobalContextRelease)> context_{JSGlobalContextCreate(nullptr),
                                                                               JSGlobalContextRelease};
  JSValueRef enter_ = nullptr;
};

}  // namespace

void samovar_make_interpreter(HostFunctions functions, Interpreter::Limits limits,
                              std::unique_ptr<Interpreter>& interpreter) {
  static std::once_flag once;
  std::call_once(once, set_options);
  interpreter = std::make_unique<JavaScriptCore>(std::move(functions), std::move(limits));
}

}  // namespace samovar::engine
