#include "engine/value/regex.h"

#include <array>
#include <optional>
#include <utility>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "engine/value/characters.h"
#include "engine/value/regex_syntax.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

/// PCRE2 takes no null pointer, even for an empty text.
PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data() == nullptr ? "" : text.data());
}

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(error, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

pcre2_match_data* room_for(std::size_t groups) {
  thread_local Owned<pcre2_match_data> match(nullptr, pcre2_match_data_free);
  if (!match || pcre2_get_ovector_count(match.get()) < groups) match.reset(pcre2_match_data_create(groups, nullptr));
  return match.get();
}

}  // namespace

struct Regex::Compiled {
  std::string pattern;
  Owned<pcre2_code> code;
  std::uint32_t group_count = 0;

  bool match(std::string_view text, std::size_t from, Groups* groups) const {
    pcre2_match_data* const found = room_for(group_count + 1);
    const auto run = [&](std::uint32_t options) {
      // The first search of a text has checked all of it.
      return pcre2_match(code.get(), bytes_of(text), text.size(), from, options | (from > 0 ? PCRE2_NO_UTF_CHECK : 0),
                         found, nullptr);
    };
    int outcome = run(0);
    // Compiled code has a small stack; the interpreter uses the heap.
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT) outcome = run(PCRE2_NO_JIT);
    if (outcome < PCRE2_ERROR_NOMATCH) throw UserError("cannot match '{}': {}", pattern, message_of(outcome));
    if (outcome < 0 || groups == nullptr) return outcome >= 0;

    const PCRE2_SIZE* const ends = pcre2_get_ovector_pointer(found);
    groups->assign(group_count + 1, {});
    for (std::size_t group = 0; std::cmp_less(group, outcome); ++group) {
      const std::size_t begin = ends[2 * group];
      if (begin != PCRE2_UNSET) (*groups)[group] = text.substr(begin, ends[2 * group + 1] - begin);
    }
    return true;
  }

  /// Removes what follows a `$`. As in Java, a digit counts only as long as there is such a group.
  std::optional<std::size_t> take_group(std::string_view& text) const {
    if (const std::size_t end = text.find('}'); text.starts_with('{') && end != std::string_view::npos) {
      const std::string name(text.substr(1, end - 1));
      text.remove_prefix(end + 1);
      const int number = pcre2_substring_number_from_name(code.get(), bytes_of(name));
      return number > 0 ? std::optional<std::size_t>(number) : std::nullopt;
    }
    std::optional<std::size_t> number;
    for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
      const std::size_t longer = number.value_or(0) * 10 + (text.front() - '0');
      if (longer > group_count) break;
      number = longer;
    }
    return number;
  }
};

Regex::Regex(std::string_view pattern, Extent extent) {
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  const std::string respelled = in_pcre_syntax(pattern);
  const std::uint32_t anchors = extent == Extent::whole_text ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0;
  int error = 0;
  PCRE2_SIZE offset = 0;
  Owned<pcre2_code> code(pcre2_compile(bytes_of(respelled), respelled.size(), PCRE2_UTF | PCRE2_UCP | anchors, &error,
                                       &offset, context.get()),
                         pcre2_code_free);
  if (!code) throw UserError("'{}' is not a regular expression: {}", pattern, message_of(error));
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
  std::uint32_t groups = 0;
  pcre2_pattern_info(code.get(), PCRE2_INFO_CAPTURECOUNT, &groups);
  compiled_ = std::make_shared<const Compiled>(Compiled{std::string(pattern), std::move(code), groups});
}

std::string Regex::quoted(std::string_view text) {
  std::string pattern;
  for (const char byte : text) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(byte) != std::string_view::npos) pattern += '\\';
    pattern += byte;
  }
  return pattern;
}

std::size_t Regex::group_count() const { return compiled_->group_count; }

bool Regex::matches(std::string_view text) const { return compiled_->match(text, 0, nullptr); }

bool Regex::find(std::string_view text, Groups& groups) const {
  return compiled_->match(text.data() == nullptr ? "" : text, 0, &groups);
}

bool Regex::find_next(std::string_view text, Groups& groups) const {
  if (text.empty()) return false;
  std::string_view rest = text.substr(groups.front().data() + groups.front().size() - text.data());
  if (groups.front().empty()) {
    if (rest.empty()) return false;
    take_character(rest);
  }
  return compiled_->match(text, text.size() - rest.size(), &groups);
}

void Regex::append_replacement(std::string_view replacement, const Groups& groups, std::string& out) const {
  for (std::string_view rest = replacement; !rest.empty();) {
    if (take_prefix(rest, "$")) {
      const auto group = compiled_->take_group(rest);
      if (!group)
        throw UserError(R"(the replacement '{}' names no group after a $; write \$ for a dollar)", replacement);
      out += groups[*group];
      continue;
    }
    if (take_prefix(rest, "\\") && rest.empty()) {
      throw UserError(R"(the replacement '{}' ends in a backslash; write \\ for one)", replacement);
    }
    out += rest.front();
    rest.remove_prefix(1);
  }
}

}  // namespace samovar::engine
