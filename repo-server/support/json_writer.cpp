#include "repo-server/support/json_writer.h"

#include <algorithm>
#include <ctime>

#include <fmt/compile.h>

#include "meta/text.h"

namespace samovar {

Json& Json::text(std::string_view name, std::string_view value) {
  begin_member(name);
  append(value);
  return *this;
}

Json& Json::integer(std::string_view name, std::int64_t value) {
  begin_member(name) += std::to_string(value);
  return *this;
}

Json& Json::flag(std::string_view name, bool value) {
  begin_member(name) += value ? "true" : "false";
  return *this;
}

Json& Json::time(std::string_view name, std::int64_t seconds) {
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  fmt::format_to(std::back_inserter(begin_member(name)), FMT_COMPILE(R"("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z")"),
                 parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
  return *this;
}

Json& Json::object(std::string_view name, const Json& value) {
  begin_member(name);
  append(value);
  return *this;
}

Json& Json::members_of(std::string_view json) {
  json = meta::trimmed(json);
  const std::string_view members = meta::trimmed(json.substr(1, json.size() - 2));
  open_.append(open_.size() > 1 && !members.empty() ? "," : "").append(members);
  return *this;
}

std::string& Json::begin_member(std::string_view name) {
  constexpr std::size_t usual_bytes = 255;
  if (open_.size() > 1) {
    open_ += ',';
  } else {
    open_.reserve(usual_bytes);
  }
  append(name);
  return open_ += ':';
}

void Json::append(std::string_view text) {
  open_ += '"';
  const auto is_plain = [](unsigned char letter) {
    return letter >= ' ' && letter < 0x80 && letter != '"' && letter != '\\';
  };
  const std::size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
  open_.append(text, 0, plain);
  text.remove_prefix(plain);
  while (!text.empty()) {
    const std::size_t valid = meta::find_invalid_utf8(text).value_or(text.size());
    for (const char letter : text.substr(0, valid)) {
      if (static_cast<unsigned char>(letter) < ' ') {
        open_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
        continue;
      }
      if (letter == '"' || letter == '\\') open_ += '\\';
      open_ += letter;
    }
    if (valid < text.size()) open_ += "\uFFFD";
    text.remove_prefix(std::min(valid + 1, text.size()));
  }
  open_ += '"';
}

}  // namespace samovar
