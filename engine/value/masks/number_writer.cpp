#include "engine/value/masks/number_writer.h"

#include <charconv>
#include <cmath>
#include <optional>

#include "engine/value/calendar.h"
#include "engine/value/map_values.h"
#include "engine/value/masks/digits.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// The size of any number: 0.`digits` times 10 to the power of `point`. Zero has no digits, and no other ends in 0.
struct Digits {
  std::string digits;
  int point = 0;

  static Digits of(const Decimal& value) {
    Digits number{value.digits()};
    number.point = number.count() - value.scale();
    number.drop_zeros();
    return number;
  }

  /// The fewest digits that tell `size` from its neighbours, or else all that its binary value has.
  static Digits of(double size, bool exact) {
    constexpr int most_digits = 767;
    std::array<char, most_digits + 16> buffer;
    const auto format = std::chars_format::scientific;
    const char* end = exact ? std::to_chars(buffer.begin(), buffer.end(), size, format, most_digits).ptr
                            : std::to_chars(buffer.begin(), buffer.end(), size, format).ptr;
    const std::string_view text(buffer.data(), end);
    const std::size_t mark = text.rfind('e');
    const int exponent = *meta::parse_integer<int>(text.substr(mark + 2));
    Digits number{std::string(text.substr(0, mark)), (text[mark + 1] == '-' ? -exponent : exponent) + 1};
    number.digits.erase(1, 1);
    number.drop_zeros();
    return number;
  }

  int count() const { return static_cast<int>(digits.size()); }
  char at(int index) const { return index >= 0 && index < count() ? digits[index] : '0'; }
  bool is_tie_at(int kept) const { return kept + 1 == count() && at(kept) == '5'; }

  void drop_zeros() {
    digits.resize(digits.find_last_not_of('0') + 1);
    if (digits.empty()) point = 0;
  }

  void round_to(int kept) {
    if (kept >= count()) return;
    const bool up = is_tie_at(kept) ? at(kept - 1) % 2 != 0 : at(kept) >= '5';
    digits.resize(std::max(kept, 0));
    if (!up) return drop_zeros();
    digits.resize(digits.find_last_not_of('9') + 1);
    if (digits.empty()) {
      digits = "0";
      ++point;
    }
    ++digits.back();
  }
};

/// A number that is rounded as its mask says and whose digits fit 64 bits, as nearly all do.
struct Fixed {
  bool negative = false;
  std::uint64_t coefficient = 0;
  int decimals = 0;
};

double unit(int decimals) { return static_cast<double>(static_cast<std::int64_t>(power_of_ten[decimals])); }

std::optional<Fixed> fixed_of(std::int64_t value, const NumberMask& mask) {
  if (mask.shift != 0) return std::nullopt;
  const auto bits = static_cast<std::uint64_t>(value);
  return Fixed{value < 0, value < 0 ? -bits : bits, 0};
}

std::optional<Fixed> fixed_of(const Decimal& value, const NumberMask& mask) {
  const int decimals = std::min(value.scale(), mask.max_decimals);
  if (decimals < 0 || decimals > max_power_of_ten) return std::nullopt;
  const auto coefficient = decimals == value.scale()
                               ? value.small_coefficient()
                               : value.rescaled(decimals, Rounding::half_even).small_coefficient();
  const auto whole = coefficient ? fixed_of(*coefficient, mask) : std::nullopt;
  return whole ? std::optional(Fixed{value.sign() < 0, whole->coefficient, decimals}) : std::nullopt;
}

std::optional<Fixed> fixed_of(double value, const NumberMask& mask) {
  const double size = std::abs(value) * unit(mask.shift);
  if (!(size < fifteen_digits)) return std::nullopt;
  int decimals = std::min(mask.max_decimals, 18);
  while (size * unit(decimals) >= fifteen_digits) --decimals;
  const double scaled = size * unit(decimals);
  double rounded = rounded_whole(scaled);
  if (std::abs(scaled - rounded) == 0.5) {
    // The product may have become a tie by being rounded itself.
    const double lost = std::fma(size, unit(decimals), -scaled);
    if (lost != 0) rounded = scaled + std::copysign(0.5, lost);
  }
  if (decimals < mask.max_decimals && rounded / unit(decimals) != size) return std::nullopt;

  const auto coefficient = static_cast<std::uint64_t>(static_cast<std::int64_t>(rounded));
  // Under the default mask, most decimals are zeros that will not be written.
  constexpr int zeros = 7;
  if (decimals - zeros < mask.min_decimals || coefficient % power_of_ten[zeros] != 0) {
    return Fixed{std::signbit(value), coefficient, decimals};
  }
  return Fixed{std::signbit(value), coefficient / power_of_ten[zeros], decimals - zeros};
}

/// Writes bare numbers of up to eight digits, with no branch on their length.
class WordWriter {
 public:
  WordWriter(const NumberMask& mask, Column& text)
      : min_whole_digits_(std::max(mask.min_whole_digits, 1)),
        min_decimals_(mask.min_decimals),
        point_(mask.decimal_symbol.front()) {
    constexpr std::size_t longest = std::string_view("-1234.5678").size();
    const bool may_start_with_point = mask.min_whole_digits == 0 && mask.max_decimals > 0;
    if (mask.is_bare() && mask.group_size == 0 && !mask.always_shows_point && !may_start_with_point) {
      next_ = text.allocate(text.size() * longest + 8);
    }
  }

  bool can_write(const Fixed& number) const {
    return next_ != nullptr && number.coefficient < power_of_ten[8] && number.decimals >= min_decimals_ &&
           number.decimals + min_whole_digits_ <= 8;
  }

  std::string_view write(const Fixed& number) {
    const std::uint64_t digits = spread_digits(number.coefficient);
    const int count = std::max(number.decimals + min_whole_digits_, 8 - std::countr_zero(digits) / 8);
    char* const begin = next_;
    *next_ = '-';
    next_ += static_cast<int>(number.negative);
    store_last_digits(next_, digits, count);
    next_ += count - number.decimals;
    if (number.decimals > 0) {
      const int shown = std::max(min_decimals_, number.decimals - std::countl_zero(digits) / 8);
      *next_ = point_;
      store_last_digits(next_ + 1, digits, number.decimals);
      next_ += shown + static_cast<int>(shown > 0);
    }
    return {begin, next_};
  }

 private:
  int min_whole_digits_;
  int min_decimals_;
  char point_;
  char* next_ = nullptr;
};

/// Writes any number under any mask.
class Writer {
 public:
  Writer(const NumberMask& mask, Column& text)
      : mask_(mask),
        text_(text),
        room_(mask.positive.prefix.size() + mask.positive.suffix.size() + mask.negative.prefix.size() +
              mask.negative.suffix.size() + (mask.min_whole_digits + 20) * (1 + mask.grouping_symbol.size()) +
              mask.min_decimals + 40) {}

  /// Not for a mask with an exponent.
  [[gnu::noinline]] std::string_view write_fixed(bool negative, std::uint64_t coefficient, int decimals) const {
    const std::uint64_t whole = coefficient / power_of_ten[decimals];
    const std::uint64_t fraction = coefficient - whole * power_of_ten[decimals];
    const bool has_fraction = mask_.min_decimals > 0 || fraction != 0;
    const int whole_digits = std::max(mask_.min_whole_digits, has_fraction ? 0 : 1);

    char* const begin = text_.allocate(room_);
    char* out = put(begin, affixes(negative).prefix);
    out = mask_.group_size == 0 ? write_digits(out, whole, whole_digits) : write_groups(out, whole, whole_digits);
    if (has_fraction || mask_.always_shows_point) {
      out = put(out, mask_.decimal_symbol);
      char* const required = out + mask_.min_decimals;
      out = write_digits(out, fraction, decimals);
      while (out > required && out[-1] == '0') --out;
      while (out < required) *out++ = '0';
    }
    out = put(out, affixes(negative).suffix);
    text_.release(room_ - (out - begin));
    return {begin, out};
  }

  [[gnu::noinline]] std::string_view write(std::int64_t value) const { return write(Decimal(value)); }

  [[gnu::noinline]] std::string_view write(const Decimal& value) const {
    Digits number = Digits::of(value);
    if (number.count() > 0) number.point += mask_.shift;
    return write_rounded(value.sign() < 0, number);
  }

  [[gnu::noinline]] std::string_view write(double value) const {
    const double size = std::abs(value) * unit(mask_.shift);
    const bool negative = std::signbit(value);
    if (std::isnan(size)) return not_a_number_text;
    if (std::isinf(size)) {
      return text_.keep(affixes(negative).prefix + std::string(infinity_text) + affixes(negative).suffix);
    }
    Digits number = Digits::of(size, false);
    if (number.is_tie_at(digits_kept(number))) number = Digits::of(size, true);
    return write_rounded(negative, number);
  }

 private:
  static char* put(char* out, std::string_view part) {
    for (const char byte : part) *out++ = byte;
    return out;
  }

  const NumberMask::Affixes& affixes(bool negative) const { return negative ? mask_.negative : mask_.positive; }

  char* write_groups(char* out, std::uint64_t whole, int at_least) const {
    const int size = mask_.group_size;
    const std::uint64_t higher = size > max_power_of_ten ? 0 : whole / power_of_ten[size];
    if (higher == 0 && at_least <= size) return write_digits(out, whole, at_least);
    out = put(write_groups(out, higher, at_least - size), mask_.grouping_symbol);
    return write_digits(out, higher == 0 ? whole : whole - higher * power_of_ten[size], size);
  }

  int digits_kept(const Digits& number) const {
    return mask_.max_decimals + (mask_.exponent_digits > 0 ? mask_.max_whole_digits : number.point);
  }

  std::string_view write_rounded(bool negative, Digits& number) const {
    number.round_to(digits_kept(number));
    std::string written = affixes(negative).prefix;
    if (mask_.exponent_digits > 0) {
      append_scientific(number, written);
    } else {
      append_positional(number, written);
    }
    return text_.keep(written.append(affixes(negative).suffix));
  }

  void append_positional(const Digits& number, std::string& written) const {
    const int decimals = std::max(mask_.min_decimals, number.count() - number.point);
    for (int place = std::max({mask_.min_whole_digits, number.point, decimals == 0 ? 1 : 0}); place-- > 0;) {
      written += number.at(number.point - 1 - place);
      if (mask_.group_size > 0 && place > 0 && place % mask_.group_size == 0) written += mask_.grouping_symbol;
    }
    if (decimals > 0 || mask_.always_shows_point) written += mask_.decimal_symbol;
    for (int place = 0; place < decimals; ++place) written += number.at(number.point + place);
  }

  void append_scientific(const Digits& number, std::string& written) const {
    // `##0.#E0` is the engineering form: its exponent is a multiple of the count of whole digits.
    const int step = mask_.max_whole_digits;
    int whole = mask_.min_whole_digits;
    if (step > 1 && step > whole) {
      whole = number.count() == 0 ? 1 : static_cast<int>(floor_modulo(number.point - 1, step)) + 1;
    }
    const int total = std::max({number.count(), whole, mask_.min_whole_digits + mask_.min_decimals});
    for (int index = 0; index < whole; ++index) written += number.at(index);
    if (total > whole || mask_.always_shows_point) written += mask_.decimal_symbol;
    for (int index = whole; index < total; ++index) written += number.at(index);

    const int exponent = number.count() == 0 ? 0 : number.point - whole;
    const std::string size = std::to_string(std::abs(exponent));
    written += exponent < 0 ? "E-" : "E";
    written.append(std::max<std::ptrdiff_t>(mask_.exponent_digits - std::ssize(size), 0), '0').append(size);
  }

  const NumberMask& mask_;
  Column& text_;
  std::size_t room_;  ///< Enough for any Fixed number.
};

template <typename Value>
[[gnu::flatten]] Column write_all(const Column& numbers, const NumberMask& mask) {
  Column text(Type::string, numbers.size());
  WordWriter words(mask, text);
  const Writer writer(mask, text);
  const bool has_exponent = mask.exponent_digits > 0;
  Failures none;
  map_values<Value, std::string_view>(numbers, text, none, [&](const Value& value, std::string_view& written) {
    const std::optional<Fixed> number = has_exponent ? std::nullopt : fixed_of(value, mask);
    if (!number) {
      written = writer.write(value);
    } else if (words.can_write(*number)) {
      written = words.write(*number);
    } else {
      written = writer.write_fixed(number->negative, number->coefficient, number->decimals);
    }
    return Outcome::done;
  });
  return text;
}

}  // namespace

Column write_numbers(const Column& numbers, const NumberMask& mask) {
  if (numbers.type() == Type::integer) return write_all<std::int64_t>(numbers, mask);
  return numbers.type() == Type::number ? write_all<double>(numbers, mask) : write_all<Decimal>(numbers, mask);
}

}  // namespace samovar::engine
