#include "engine/runtime/variables.h"

#include <charconv>

#include <utf8proc.h>

#include "meta/error.h"
#include "meta/text.h"
#include "meta/xml.h"

namespace samovar::engine {
namespace {

constexpr int max_nesting = 50;
constexpr std::size_t max_expanded_bytes = std::size_t{64} << 20;

/// Puts what `lookup` gives, if anything, in place of each stretch from `open` to `close`.
template <typename Lookup>
std::string replace_marked(std::string_view text, std::string_view open, std::string_view close, const Lookup& lookup) {
  std::string replaced;
  for (std::size_t begin = 0; (begin = text.find(open)) != std::string_view::npos;) {
    const std::size_t end = text.find(close, begin + open.size());
    if (end == std::string_view::npos) break;
    const std::optional<std::string> value = lookup(text.substr(begin + open.size(), end - begin - open.size()));
    replaced += text.substr(0, value ? begin : end + close.size());
    replaced += value.value_or("");
    text.remove_prefix(end + close.size());
    if (replaced.size() > max_expanded_bytes)
      throw UserError("variables expand to over {} MiB", max_expanded_bytes >> 20);
  }
  return replaced += text;
}

std::string replace_names(const Variables& variables, std::string_view text, std::string_view open,
                          std::string_view close, int depth) {
  return replace_marked(text, open, close, [&](std::string_view name) -> std::optional<std::string> {
    const auto value = variables.get(name);
    if (!value) return std::nullopt;
    if (depth == max_nesting) throw UserError("the variable {} is defined by itself", name);
    return replace_names(variables, *value, open, close, depth + 1);
  });
}

std::optional<std::string> characters_of(std::string_view codes) {
  std::string text;
  for (std::string_view code : meta::split(codes, ',')) {
    code = meta::trimmed(code);
    utf8proc_int32_t code_point = 0;
    const auto [end, error] = std::from_chars(code.begin(), code.end(), code_point, 16);
    if (error != std::errc{} || end != code.end() || !utf8proc_codepoint_valid(code_point)) return std::nullopt;
    std::string encoded(4, '\0');
    text.append(encoded, 0, utf8proc_encode_char(code_point, reinterpret_cast<utf8proc_uint8_t*>(encoded.data())));
  }
  return text;
}

}  // namespace

std::optional<std::string> Variables::get(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

bool Variables::is_on(std::string_view name) const { return meta::Element{.text = get(name).value_or("")}.flag_at(""); }

void Variables::set(std::string_view name, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  values_[std::string(name)] = value;
}

void Variables::remove(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  values_.erase(std::string(name));
}

Variables::Map Variables::all() const {
  const std::scoped_lock lock(mutex_);
  return values_;
}

std::string Variables::expand(std::string_view text) const {
  const std::string named = replace_names(*this, replace_names(*this, text, "%%", "%%", 0), "${", "}", 0);
  return replace_marked(named, "$[", "]", characters_of);
}

}  // namespace samovar::engine
