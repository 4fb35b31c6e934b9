#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace samovar::engine {

enum class Rounding : std::uint8_t {
  up,    ///< Away from zero.
  down,  ///< Towards zero.
  ceiling,
  floor,
  half_up,
  half_down,
  half_even,
  half_ceiling,  ///< Halves go towards plus infinity.
};

/// A BigNumber: `coefficient / 10^scale`, exactly. Immutable, cheap to copy and safe to share between threads. Up to 38
/// digits need no allocation. An operation throws UserError if its result would pass `max_digits`.
class Decimal {
 public:
  /// The limit on the digits of the coefficient, and on the scale either side of zero.
  static constexpr int max_digits = 20'000;

  Decimal() = default;
  explicit Decimal(std::int64_t coefficient, int scale = 0) : small_(coefficient), scale_(scale) {}

  /// The shortest decimal that reads back as `value`. Nothing for an infinity or a NaN.
  static std::optional<Decimal> from_double(double value);
  /// Reads `[+-]digits[.digits][E[+-]digits]`, keeping the scale. Nothing for other text, or past `max_digits`.
  static std::optional<Decimal> parse(std::string_view text);

  int scale() const { return scale_; }
  /// -1, 0 or 1.
  int sign() const { return small_ < 0 ? -1 : static_cast<int>(small_ > 0); }
  /// The coefficient, if it fits.
  std::optional<std::int64_t> small_coefficient() const {
    const auto narrow = static_cast<std::int64_t>(small_);
    return !big_ && narrow == small_ ? std::optional(narrow) : std::nullopt;
  }
  /// The digits of the coefficient, without a sign.
  std::string digits() const;

  /// Never with an exponent, and with as many decimals as the scale says.
  std::string to_string() const;
  /// The nearest double, or an infinity.
  double to_double() const;
  /// Without its fraction. Nothing if that does not fit.
  std::optional<std::int64_t> to_int64() const;
  /// Adds bytes that are prefix-free and that memcmp orders as the values. Equal values give equal bytes.
  void append_sort_key(std::string& key) const;

  /// With exactly this scale, which may be negative.
  Decimal rescaled(int scale, Rounding rounding) const;
  Decimal abs() const { return sign() < 0 ? -*this : *this; }

  Decimal operator-() const;
  friend Decimal operator+(const Decimal& left, const Decimal& right);
  friend Decimal operator-(const Decimal& left, const Decimal& right) { return left + -right; }
  friend Decimal operator*(const Decimal& left, const Decimal& right);
  /// What is left when the quotient is cut to a whole number. Throws UserError for a zero divisor.
  friend Decimal operator%(const Decimal& left, const Decimal& right);
  friend Decimal divide(const Decimal& dividend, const Decimal& divisor, int significant_digits);

  friend std::weak_ordering operator<=>(const Decimal& left, const Decimal& right);
  friend bool operator==(const Decimal& left, const Decimal& right) { return std::is_eq(left <=> right); }

 private:
  class Big;

  static Decimal of(__int128 coefficient, int scale);
  static Decimal of(Big coefficient, int scale);
  /// The coefficient at a scale no smaller than its own.
  std::optional<__int128> small_at(int scale) const;
  Big big_at(int scale) const;
  int precision() const;

  __int128 small_ = 0;  ///< The coefficient or, if `big_` holds that, its sign.
  std::shared_ptr<const Big> big_;
  int scale_ = 0;
};

/// Rounds half to even. An exact quotient has no needless trailing zeros. Throws UserError for a zero divisor.
Decimal divide(const Decimal& dividend, const Decimal& divisor, int significant_digits);

}  // namespace samovar::engine
