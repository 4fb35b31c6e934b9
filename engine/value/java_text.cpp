#include "engine/value/java_text.h"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "engine/value/map_values.h"

namespace samovar::engine {

std::string java_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  std::array<char, 32> room{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(room.data(), std::to_chars(room.begin(), room.end(), value, format).ptr);
  const std::size_t exponent = text.find('e');
  std::string digits(text.substr(0, exponent));
  if (digits.find('.') == std::string::npos) digits += ".0";
  return is_plain ? digits : fmt::format("{}E{}", digits, std::stoi(std::string(text.substr(exponent + 1))));
}

bool has_java_text(Type type) { return is_numeric(type) || type == Type::boolean; }

ColumnPtr java_text(const Column& column) {
  const auto write = [&]<typename Value>(std::string (*to_text)(const Value&)) {
    return share(
        map_to_text<Value>(column, [&](const Value& value, Column& text) { return text.keep(to_text(value)); }));
  };
  switch (column.type()) {
    case Type::integer: return write(+[](const std::int64_t& value) { return std::to_string(value); });
    case Type::number: return write(+[](const double& value) { return java_text(value); });
    case Type::big_number: return write(+[](const Decimal& value) { return value.to_string(); });
    default: return write(+[](const std::uint8_t& value) { return std::string(value != 0 ? "true" : "false"); });
  }
}

Field unformatted(const Field& field) {
  Field plain{.name = field.name, .type = field.type, .encoding = field.encoding, .lazy = field.lazy};
  if (field.type == Type::date) plain.mask = "EEE MMM dd HH:mm:ss zzz yyyy";
  if (field.type == Type::timestamp) plain.mask = "yyyy-MM-dd HH:mm:ss.SSSSSSSSS";
  return plain;
}

}  // namespace samovar::engine
