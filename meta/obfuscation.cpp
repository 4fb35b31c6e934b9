#include "meta/obfuscation.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "meta/error.h"

namespace samovar::meta {
namespace {

constexpr std::string_view prefix = "Encrypted ";
constexpr std::string_view kettle_seed = "0933910847463829827159347601486730416058";
constexpr std::size_t max_digits = 1 << 16;

/// A big-endian two's-complement integer.
using Number = std::string;

bool is_negative(const Number& number) { return !number.empty() && (number.front() & 0x80) != 0; }

/// Sets `number` to `number * factor + carry`, within its width.
void multiply_add(Number& number, unsigned factor, unsigned carry) {
  for (std::size_t at = number.size(); at-- > 0;) {
    carry += static_cast<unsigned char>(number[at]) * factor;
    number[at] = static_cast<char>(carry);
    carry >>= 8;
  }
}

void negate(Number& number) {
  for (char& byte : number) byte = static_cast<char>(~byte);
  multiply_add(number, 1, 1);
}

std::optional<Number> parse(std::string_view digits, int base) {
  const bool negative = digits.starts_with('-');
  if (negative) digits.remove_prefix(1);
  if (digits.empty() || digits.size() > max_digits) return std::nullopt;
  Number number(digits.size() / 2 + 2, '\0');
  for (std::size_t after = digits.size(); const char& letter : digits) {
    unsigned digit = 0;
    if (std::from_chars(&letter, &letter + 1, digit, base).ec != std::errc{}) return std::nullopt;
    // Multiplying takes quadratic time, which is too long for what any file may hold.
    if (--after; base == 16) {
      char& byte = number[number.size() - 1 - after / 2];
      byte = static_cast<char>(byte * 16 + digit);
    } else {
      multiply_add(number, base, digit);
    }
  }
  if (negative) negate(number);
  return number;
}

Number mixed_with_seed(Number number, std::string_view seed_digits) {
  std::optional<Number> seed = parse(seed_digits.empty() ? kettle_seed : seed_digits, 10);
  if (!seed) throw UserError("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED is not a number");
  const std::size_t width = std::max(number.size(), seed->size()) + 1;
  for (Number* each : {&number, &*seed}) each->insert(0, width - each->size(), is_negative(*each) ? '\xFF' : '\0');
  std::ranges::transform(number, *seed, number.begin(), [](char a, char b) { return static_cast<char>(a ^ b); });
  return number;
}

bool uses_variable(std::string_view text) {
  const auto has = [&](std::string_view open, std::string_view close) {
    const std::size_t begin = text.find(open);
    return begin != std::string_view::npos && text.find(close, begin + open.size()) != std::string_view::npos;
  };
  return has("${", "}") || has("%%", "%%");
}

std::string base_36(int value) {
  std::array<char, 8> digits{};
  return fmt::format("{:0>4}",
                     std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 36).ptr));
}

}  // namespace

std::string obfuscate(std::string_view password, std::string_view seed) {
  if (uses_variable(password)) return std::string(password);
  if (password.empty()) return std::string(prefix);
  Number number = mixed_with_seed(Number(password), seed);
  const bool negative = is_negative(number);
  if (negative) negate(number);
  std::string hex;
  for (const char byte : number) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  hex.erase(0, std::min(hex.find_first_not_of('0'), hex.size() - 1));
  return fmt::format("{}{}{}", prefix, negative ? "-" : "", hex);
}

std::string deobfuscate(std::string_view stored, std::string_view seed) {
  if (!stored.starts_with(prefix)) return std::string(stored);
  const std::optional<Number> number = parse(stored.substr(prefix.size()), 16);
  if (!number) return {};
  const Number password = mixed_with_seed(*number, seed);
  // What only repeats the sign is padding: no UTF-8 text starts with 0xFF.
  return password.substr(std::min(password.find_first_not_of(password.front()), password.size()));
}

std::string obfuscate_for_carte(std::string_view password) {
  if (uses_variable(password)) return std::string(password);
  std::string text = "OBF:";
  for (std::size_t at = 0; at < password.size(); ++at) {
    const int near = static_cast<unsigned char>(password[at]);
    const int far = static_cast<unsigned char>(password[password.size() - 1 - at]);
    text += near > 127 || far > 127 ? "U" + base_36(near * 256 + far)
                                    : base_36((127 + near + far) * 256 + 127 + near - far);
  }
  return text;
}

}  // namespace samovar::meta
