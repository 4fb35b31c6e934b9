#include "repo-server/api/json_writer.h"

#include <array>
#include <ctime>

#include <fmt/core.h>

#include "meta/text.h"

namespace samovar::api {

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
  std::array<char, 32> stamp{};
  return text(name, {stamp.data(), std::strftime(stamp.data(), stamp.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)});
}

Json& Json::object(std::string_view name, const Json& value) {
  begin_member(name);
  append(value);
  return *this;
}

std::string& Json::begin_member(std::string_view name) {
  return open_.append(open_.size() > 1 ? ",\"" : "\"").append(name).append("\":");
}

void Json::append(std::string_view text) {
  open_ += '"';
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

}  // namespace samovar::api
