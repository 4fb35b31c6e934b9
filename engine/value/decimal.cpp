#include "engine/value/decimal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <gmpxx.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {

class Decimal::Big : public mpz_class {
 public:
  Big() = default;
  explicit Big(mpz_class value) : mpz_class(std::move(value)) {}
};

namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

constexpr int small_digits = 38;
constexpr auto powers_of_ten = [] {
  std::array<Wide, small_digits + 1> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
  return powers;
}();

Wide magnitude(Wide value) { return value < 0 ? -value : value; }
bool is_small(Wide value) { return value < powers_of_ten.back() && value > -powers_of_ten.back(); }

mpz_class big_power_of_ten(int exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

[[noreturn]] void refuse_size() { throw UserError("a BigNumber cannot have more than {} digits", Decimal::max_digits); }

/// Whether a quotient that was cut, leaving a remainder, must move away from zero. `half` compares that remainder with
/// half of the divisor.
bool rounds_away(Rounding rounding, bool negative, bool odd, int half) {
  switch (rounding) {
    case Rounding::up: return true;
    case Rounding::down: return false;
    case Rounding::ceiling: return !negative;
    case Rounding::floor: return negative;
    case Rounding::half_up: return half >= 0;
    case Rounding::half_down: return half > 0;
    case Rounding::half_even: return half > 0 || (half == 0 && odd);
    case Rounding::half_ceiling: return half > 0 || (half == 0 && !negative);
  }
  return false;
}

template <typename Whole>
Whole rounded_quotient(const Whole& dividend, const Whole& divisor, Rounding rounding) {
  Whole quotient = dividend / divisor;
  Whole rest = dividend - quotient * divisor;
  if (rest == 0) return quotient;
  const bool negative = (dividend < 0) != (divisor < 0);
  if (rest < 0) rest = -rest;
  const Whole to_next = divisor < 0 ? Whole(-divisor - rest) : Whole(divisor - rest);
  const int half = rest < to_next ? -1 : static_cast<int>(rest > to_next);
  if (rounds_away(rounding, negative, quotient % 2 != 0, half)) quotient += negative ? -1 : 1;
  return quotient;
}

/// Takes trailing zeros off a coefficient for as long as its scale is above `wanted`.
template <typename Whole>
void drop_zeros(Whole& coefficient, int& scale, int wanted) {
  for (; scale > wanted && coefficient % 10 == 0; --scale) coefficient /= 10;
}

bool all_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

}  // namespace

Decimal Decimal::of(Wide coefficient, int scale) {
  if (std::abs(scale) > max_digits) refuse_size();
  Decimal value(0, scale);
  value.small_ = coefficient;
  return value;
}

Decimal Decimal::of(Big coefficient, int scale) {
  const mpz_srcptr raw = coefficient.get_mpz_t();
  if (mpz_sizeinbase(raw, 2) < 128) {
    const auto size = static_cast<Wide>(UnsignedWide{mpz_getlimbn(raw, 1)} << 64 | mpz_getlimbn(raw, 0));
    if (is_small(size)) return of(size * mpz_sgn(raw), scale);
  }
  // GMP's count may be one too many.
  if (mpz_sizeinbase(raw, 10) > max_digits && ::abs(coefficient) >= big_power_of_ten(max_digits)) refuse_size();
  Decimal value = of(Wide{mpz_sgn(raw)}, scale);
  value.big_ = std::make_shared<const Big>(std::move(coefficient));
  return value;
}

std::optional<Wide> Decimal::small_at(int scale) const {
  if (big_) return std::nullopt;
  if (scale == scale_) return small_;
  const int shift = scale - scale_;
  if (shift > small_digits || magnitude(small_) >= powers_of_ten[small_digits - shift]) return std::nullopt;
  return small_ * powers_of_ten[shift];
}

Decimal::Big Decimal::big_at(int scale) const {
  Big coefficient;
  if (big_) {
    coefficient = *big_;
  } else {
    const Wide size = magnitude(small_);
    mpz_import(coefficient.get_mpz_t(), 1, 1, sizeof size, 0, 0, &size);
    coefficient *= sign();
  }
  if (scale != scale_) coefficient *= big_power_of_ten(scale - scale_);
  return coefficient;
}

int Decimal::precision() const {
  if (big_) return static_cast<int>(digits().size());
  return std::max(1,
                  static_cast<int>(std::ranges::upper_bound(powers_of_ten, magnitude(small_)) - powers_of_ten.begin()));
}

std::optional<Decimal> Decimal::from_double(double value) {
  if (!std::isfinite(value)) return std::nullopt;
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific);
  const Decimal shortest = *parse({text.data(), written.ptr});
  return shortest.scale_ < 0 ? shortest.rescaled(0, Rounding::down) : shortest;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::int64_t scale = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view written = text.substr(mark + 1);
    const auto exponent = meta::parse_integer<int>(written.substr(written.starts_with('+') ? 1 : 0));
    if (!exponent || written.starts_with("+-")) return std::nullopt;
    scale -= *exponent;
    text = text.substr(0, mark);
  }
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view whole = text.substr(0, point);
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  scale += std::ssize(fraction);
  const std::size_t count = whole.size() + fraction.size();
  if (count == 0 || !all_digits(whole) || !all_digits(fraction) || std::abs(scale) > max_digits) return std::nullopt;

  if (count <= small_digits) {
    Wide coefficient = 0;
    for (const std::string_view part : {whole, fraction}) {
      for (const char digit : part) coefficient = coefficient * 10 + (digit - '0');
    }
    return of(negative ? -coefficient : coefficient, static_cast<int>(scale));
  }
  std::string all = std::string(whole).append(fraction);
  all.erase(0, std::min(all.find_first_not_of('0'), count - 1));
  if (all.size() > max_digits) return std::nullopt;
  return of(Big(mpz_class(negative ? "-" + all : all, 10)), static_cast<int>(scale));
}

std::string Decimal::digits() const {
  if (big_) return big_->get_str().substr(sign() < 0 ? 1 : 0);
  constexpr int low_digits = 19;
  const Wide size = magnitude(small_);
  if (size < powers_of_ten[low_digits]) return std::to_string(static_cast<std::uint64_t>(size));
  return fmt::format("{}{:019}", static_cast<std::uint64_t>(size / powers_of_ten[low_digits]),
                     static_cast<std::uint64_t>(size % powers_of_ten[low_digits]));
}

std::string Decimal::to_string() const {
  std::string text = digits();
  if (scale_ > 0) {
    const auto decimals = static_cast<std::size_t>(scale_);
    if (text.size() <= decimals) text.insert(0, decimals + 1 - text.size(), '0');
    text.insert(text.size() - decimals, 1, '.');
  } else if (sign() != 0) {
    text.append(-scale_, '0');
  }
  return sign() < 0 ? "-" + text : text;
}

double Decimal::to_double() const {
  // Both operands are exact doubles here, so the one division rounds correctly.
  if (!big_ && magnitude(small_) < Wide{1} << 53 && scale_ >= 0 && scale_ <= 18) {
    return static_cast<double>(static_cast<std::int64_t>(small_)) /
           static_cast<double>(static_cast<std::int64_t>(powers_of_ten[scale_]));
  }
  const std::string text = fmt::format("{}e{}", digits(), -scale_);
  double size = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), size).ec != std::errc{} && precision() > scale_) {
    size = std::numeric_limits<double>::infinity();
  }
  return sign() < 0 ? -size : size;
}

std::optional<std::int64_t> Decimal::to_int64() const {
  if (sign() != 0 && precision() - scale_ > 19) return std::nullopt;
  return rescaled(0, Rounding::down).small_coefficient();
}

void Decimal::append_sort_key(std::string& key) const {
  key += static_cast<char>(2 + sign());
  if (sign() == 0) return;
  // The place of the first digit, the digits in pairs without trailing zeros, and an end mark below every pair.
  const auto put = [&](int byte) { key += static_cast<char>(sign() < 0 ? ~byte : byte); };
  const std::string all = digits();
  const int place = static_cast<int>(all.size()) - scale_ + max_digits;
  static_assert(3 * max_digits <= 0xffff);
  put(place >> 8);
  put(place);
  const std::size_t count = all.find_last_not_of('0') + 1;
  for (std::size_t index = 0; index < count; index += 2) {
    put(1 + (all[index] - '0') * 10 + (index + 1 < count ? all[index + 1] - '0' : 0));
  }
  put(0);
}

Decimal Decimal::rescaled(int scale, Rounding rounding) const {
  if (scale > max_digits || scale < -max_digits) refuse_size();
  if (scale >= scale_) {
    const auto small = small_at(scale);
    return small ? of(*small, scale) : of(big_at(scale), scale);
  }
  const int cut = scale_ - scale;
  if (!big_ && cut <= small_digits) return of(rounded_quotient(small_, powers_of_ten[cut], rounding), scale);
  return of(Big(rounded_quotient<mpz_class>(big_at(scale_), big_power_of_ten(cut), rounding)), scale);
}

Decimal Decimal::operator-() const { return big_ ? of(Big(-*big_), scale_) : of(-small_, scale_); }

Decimal operator+(const Decimal& left, const Decimal& right) {
  const int scale = std::max(left.scale_, right.scale_);
  const auto first = left.small_at(scale);
  const auto second = right.small_at(scale);
  Wide sum = 0;
  if (first && second && !__builtin_add_overflow(*first, *second, &sum) && is_small(sum))
    return Decimal::of(sum, scale);
  return Decimal::of(Decimal::Big(left.big_at(scale) + right.big_at(scale)), scale);
}

Decimal operator*(const Decimal& left, const Decimal& right) {
  const int scale = left.scale_ + right.scale_;
  Wide product = 0;
  if (!left.big_ && !right.big_ && !__builtin_mul_overflow(left.small_, right.small_, &product) && is_small(product)) {
    return Decimal::of(product, scale);
  }
  return Decimal::of(Decimal::Big(left.big_at(left.scale_) * right.big_at(right.scale_)), scale);
}

Decimal operator%(const Decimal& left, const Decimal& right) {
  if (right.sign() == 0) throw UserError("division by zero");
  const int scale = std::max(left.scale_, right.scale_);
  const auto first = left.small_at(scale);
  const auto second = right.small_at(scale);
  if (first && second) return Decimal::of(*first % *second, scale);
  return Decimal::of(Decimal::Big(left.big_at(scale) % right.big_at(scale)), scale);
}

Decimal divide(const Decimal& dividend, const Decimal& divisor, int significant_digits) {
  if (divisor.sign() == 0) throw UserError("division by zero");
  const int natural_scale = dividend.scale_ - divisor.scale_;
  if (dividend.sign() == 0) return Decimal::of(Wide{0}, natural_scale);

  // Shift the dividend, or else the divisor, so that the whole quotient has just the digits wanted.
  const auto leading = [](const Decimal& value, int precision) {
    Decimal size = value.abs();
    size.scale_ = precision;
    return size;
  };
  const int dividend_digits = dividend.precision();
  const int divisor_digits = divisor.precision();
  const bool gains_digit = leading(dividend, dividend_digits) >= leading(divisor, divisor_digits);
  const int shift = significant_digits - dividend_digits + divisor_digits - static_cast<int>(gains_digit);
  const int dividend_scale = dividend.scale_ + std::max(shift, 0);
  const int divisor_scale = divisor.scale_ + std::max(-shift, 0);
  int scale = natural_scale + shift;

  const auto top = dividend.small_at(dividend_scale);
  const auto bottom = divisor.small_at(divisor_scale);
  if (top && bottom) {
    Wide quotient = rounded_quotient(*top, *bottom, Rounding::half_even);
    if (*top % *bottom == 0) drop_zeros(quotient, scale, natural_scale);
    return Decimal::of(quotient, scale);
  }
  const Decimal::Big big_top = dividend.big_at(dividend_scale);
  const Decimal::Big big_bottom = divisor.big_at(divisor_scale);
  Decimal::Big quotient(rounded_quotient<mpz_class>(big_top, big_bottom, Rounding::half_even));
  if (big_top % big_bottom == 0) drop_zeros(quotient, scale, natural_scale);
  return Decimal::of(std::move(quotient), scale);
}

std::weak_ordering operator<=>(const Decimal& left, const Decimal& right) {
  if (left.sign() != right.sign()) return left.sign() <=> right.sign();
  const int scale = std::max(left.scale_, right.scale_);
  const auto first = left.small_at(scale);
  const auto second = right.small_at(scale);
  if (first && second) return *first <=> *second;
  return cmp(left.big_at(scale), right.big_at(scale)) <=> 0;
}

}  // namespace samovar::engine
