#include "engine/value/regex.h"

#include <array>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "meta/error.h"

namespace samovar::engine {
namespace {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

/// PCRE2 takes no null pointer, even for an empty text.
PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(error, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

}  // namespace

struct Regex::Compiled {
  std::string pattern;
  Owned<pcre2_code> code;
};

Regex::Regex(std::string_view pattern) {
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  int error = 0;
  PCRE2_SIZE offset = 0;
  Owned<pcre2_code> code(
      pcre2_compile(bytes_of(pattern), pattern.size(), PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_ANCHORED | PCRE2_ENDANCHORED,
                    &error, &offset, context.get()),
      pcre2_code_free);
  if (!code) throw UserError("'{}' is not a regular expression: {}", pattern, message_of(error));
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
  compiled_ = std::make_shared<const Compiled>(Compiled{std::string(pattern), std::move(code)});
}

bool Regex::matches(std::string_view text) const {
  thread_local const Owned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const auto run = [&](std::uint32_t options) {
    return pcre2_match(compiled_->code.get(), bytes_of(text), text.size(), 0, options, match.get(), nullptr);
  };
  int outcome = run(0);
  // Compiled code has a small stack; the interpreter uses the heap.
  if (outcome == PCRE2_ERROR_JIT_STACKLIMIT) outcome = run(PCRE2_NO_JIT);
  if (outcome < PCRE2_ERROR_NOMATCH) throw UserError("cannot match '{}': {}", compiled_->pattern, message_of(outcome));
  return outcome >= 0;
}

}  // namespace samovar::engine
