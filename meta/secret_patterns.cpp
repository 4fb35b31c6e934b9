#include "meta/secret_patterns.h"

#include <algorithm>
#include <optional>

#include "meta/secret_finder.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// How far a rule looks for the end of a secret in running text.
constexpr std::size_t longest_inline = 4096;
constexpr std::size_t longest_login = 256;
constexpr std::size_t longest_name = 64;
constexpr std::string_view encrypted = "Encrypted ";

bool is_letter_or_digit(char letter) {
  return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

/// Ignores letter case, and punctuation inside the name.
bool ends_with_any(std::string_view name, std::initializer_list<std::string_view> endings) {
  std::string plain;
  for (const char letter : name) {
    if (is_letter_or_digit(letter)) plain += static_cast<char>(letter | 0x20);
  }
  return std::ranges::any_of(endings, [&](std::string_view ending) { return plain.ends_with(ending); });
}

/// From `begin` up to the first of `stops`.
Span until(std::string_view text, std::size_t begin, std::string_view stops) {
  const std::string_view rest = text.substr(begin, longest_inline);
  return {begin, begin + std::min(rest.find_first_of(stops), rest.size())};
}

std::string_view at(std::string_view text, Span span) { return text.substr(span.begin, span.end - span.begin); }

std::string_view name_before(std::string_view text, std::size_t end) {
  std::size_t begin = end;
  while (begin > 0 && end - begin < longest_name &&
         (is_letter_or_digit(text[begin - 1]) || text[begin - 1] == '_' || text[begin - 1] == '.')) {
    --begin;
  }
  return at(text, {begin, end});
}

std::optional<Span> placeholder_at(std::string_view text, std::size_t dollar) {
  if (!text.substr(dollar).starts_with(placeholder_prefix)) return std::nullopt;
  const std::size_t end = text.find_first_not_of("0123456789abcdef_", dollar + placeholder_prefix.size());
  return end != npos && text[end] == '}' ? std::optional(Span{dollar, end + 1}) : std::nullopt;
}

std::optional<Span> encrypted_at(std::string_view text, std::size_t begin) {
  if (!text.substr(begin).starts_with(encrypted)) return std::nullopt;
  const std::size_t digits = begin + encrypted.size();
  const std::size_t end = std::min(text.find_first_not_of("-0123456789abcdef", digits), text.size());
  return end - digits >= 16 ? std::optional(Span{begin, end}) : std::nullopt;
}

/// `scheme://user:SECRET@host`, and Oracle's `jdbc:oracle:thin:user/SECRET@host`.
std::optional<Span> user_info_at(std::string_view text, std::size_t colon) {
  const bool is_oracle = text.substr(0, colon).ends_with("jdbc:oracle");
  if (!is_oracle && !text.substr(colon).starts_with("://")) return std::nullopt;
  const Span authority = is_oracle ? until(text.substr(0, colon + longest_login), colon, "\"'<> \t\r\n")
                                   : until(text, colon + 3, "/?;\"'<> \t\r\n");
  const std::size_t separator = at(text, authority).find(is_oracle ? '/' : ':');
  const std::size_t host = at(text, authority).rfind('@');
  if (host == npos || separator > host) return std::nullopt;
  return Span{authority.begin + separator + 1, authority.begin + host};
}

/// `?password=SECRET`, `;PWD=SECRET`, `-pass=SECRET` and `password="SECRET"`, but not SQL's `a.password=b.password`.
std::optional<Span> assignment_at(std::string_view text, std::size_t equals) {
  const std::string_view name = name_before(text, equals);
  if (equals + 1 == text.size() || !names_secret(name)) return std::nullopt;
  const std::string_view before = text.substr(0, equals - name.size());
  const bool is_parameter = before.ends_with('?') || before.ends_with('&') || before.ends_with(';');
  if (const char quote = text[equals + 1]; !is_parameter && (quote == '"' || quote == '\'')) {
    // A second quote means that a script is joining strings.
    if (text.substr(equals + 2, 1).find_first_of("\"'") == 0) return std::nullopt;
    return until(text, equals + 2, quote == '"' ? "\"\r\n" : "'\r\n");
  }
  if (!is_parameter && !before.ends_with('-') && !before.ends_with("; ")) return std::nullopt;
  return until(text, equals + 1, "&;\"'<> \t\r\n");
}

/// `<password>SECRET<`, in a comment or in XML that is itself text.
std::optional<Span> tagged_at(std::string_view text, std::size_t close) {
  const std::string_view name = name_before(text, close);
  if (!text.substr(0, close - name.size()).ends_with('<') || !names_secret(name)) return std::nullopt;
  return until(text, close + 1, "<\r\n");
}

std::optional<Span> secret_at(std::string_view text, std::size_t position) {
  switch (text[position]) {
    case '$': return placeholder_at(text, position);
    case 'E': return encrypted_at(text, position);
    case ':': return user_info_at(text, position);
    case '=': return assignment_at(text, position);
    case '>': return tagged_at(text, position);
    default: return std::nullopt;
  }
}

}  // namespace

bool names_secret(std::string_view name) {
  if (ends_with_any(name, {"password", "passwd", "pwd", "passphrase", "passhrase", "keyfilepass", "secret", "secretkey",
                           "apikey", "accesskey", "privatekey", "token", "authorization"})) {
    return true;
  }
  // Not `bypass`. With no separator, npos + 1 is the start.
  return equal_ignoring_ascii_case(name.substr(name.find_last_of("._-/") + 1), "pass");
}

bool names_host_or_user(std::string_view name) {
  return ends_with_any(name, {"host", "hostname", "server", "servername", "url", "user", "username", "login"});
}

bool is_secret_value(std::string_view value) {
  if (holds_placeholder(value)) return true;
  value = trimmed(value);
  if (value == trimmed(encrypted)) return false;
  while (value.starts_with("${") || value.starts_with("%%")) {
    const std::string_view closer = value.front() == '$' ? "}" : "%%";
    const std::size_t end = value.find(closer, 2);
    if (end == npos) break;
    value.remove_prefix(end + closer.size());
  }
  return !value.empty();
}

bool is_flag(std::string_view value) { return value == "Y" || value == "N" || value == "true" || value == "false"; }

std::vector<Span> find_inline_secrets(std::string_view text) {
  std::vector<Span> spans;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const std::optional<Span> span = secret_at(text, position);
    if (!span) continue;
    const std::string_view value = at(text, *span);
    const std::size_t inner = value.find(placeholder_prefix);
    if (inner != npos && placeholder_at(text, span->begin).value_or(Span()).end != span->end) {
      // More than a placeholder: go on from the placeholder itself.
      position = span->begin + inner - 1;
      continue;
    }
    if (is_secret_value(value) && !is_flag(value)) spans.push_back(*span);
    position = span->end - 1;
  }
  return spans;
}

std::string without(std::string_view text, const std::vector<Span>& spans) {
  std::string rest;
  std::size_t done = 0;
  for (const Span& span : spans) {
    rest += at(text, {done, span.begin});
    done = span.end;
  }
  return rest.append(text.substr(done));
}

}  // namespace samovar::meta
