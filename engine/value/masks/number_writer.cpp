#include "engine/value/masks/number_writer.h"

#include <charconv>
#include <cmath>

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

/// Short numbers under a mask with no exponent take a quick way through 64-bit integers. All others go through Digits.
class Writer {
 public:
  explicit Writer(const NumberMask& mask)
      : mask_(mask),
        bare_(mask.is_bare()),
        quick_(mask.exponent_digits == 0),
        room_(mask.positive.prefix.size() + mask.positive.suffix.size() + mask.negative.prefix.size() +
              mask.negative.suffix.size() + (mask.min_whole_digits + 20) * (1 + mask.grouping_symbol.size()) +
              mask.min_decimals + 40) {}

  std::string_view operator()(std::int64_t value, Column& text) const {
    if (!quick_ || mask_.shift != 0) return write_slowly(Decimal(value), text);
    return write_quickly(value < 0, size_of(value), 0, text);
  }

  std::string_view operator()(const Decimal& value, Column& text) const {
    const int decimals = std::min(value.scale(), mask_.max_decimals);
    if (quick_ && mask_.shift == 0 && decimals >= 0 && decimals <= max_power_of_ten) {
      const auto coefficient = decimals == value.scale()
                                   ? value.small_coefficient()
                                   : value.rescaled(decimals, Rounding::half_even).small_coefficient();
      if (coefficient) return write_quickly(value.sign() < 0, size_of(*coefficient), decimals, text);
    }
    return write_slowly(value, text);
  }

  std::string_view operator()(double value, Column& text) const {
    // Up to 15 digits, decimals and doubles map one to one.
    constexpr double limit = 1e15;
    const double size = std::abs(value) * unit(mask_.shift);
    if (quick_ && size < limit) {
      int decimals = std::min(mask_.max_decimals, 18);
      while (size * unit(decimals) >= limit) --decimals;
      const double scaled = size * unit(decimals);
      double rounded = scaled + 0x1p52 - 0x1p52;
      if (std::abs(scaled - rounded) == 0.5) {
        // The product may have become a tie by being rounded itself.
        const double lost = std::fma(size, unit(decimals), -scaled);
        if (lost != 0) rounded = scaled + std::copysign(0.5, lost);
      }
      if (decimals == mask_.max_decimals || rounded / unit(decimals) == size) {
        return write_quickly(std::signbit(value), static_cast<std::int64_t>(rounded), decimals, text);
      }
    }
    return write_slowly(std::signbit(value), size, text);
  }

 private:
  static std::uint64_t size_of(std::int64_t value) {
    return value < 0 ? -static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
  }
  static double unit(int decimals) { return static_cast<double>(static_cast<std::int64_t>(power_of_ten[decimals])); }
  static char* put(char* out, std::string_view part) {
    for (const char byte : part) *out++ = byte;
    return out;
  }

  const NumberMask::Affixes& affixes(bool negative) const { return negative ? mask_.negative : mask_.positive; }

  [[gnu::always_inline]] std::string_view write_quickly(bool negative, std::uint64_t coefficient, int decimals,
                                                        Column& text) const {
    const std::uint64_t whole = decimals == 0 ? coefficient : coefficient / power_of_ten[decimals];
    const std::uint64_t fraction = coefficient - whole * power_of_ten[decimals];
    const bool has_fraction = mask_.min_decimals > 0 || fraction != 0;
    const int whole_digits = std::max(mask_.min_whole_digits, has_fraction ? 0 : 1);

    char* const begin = text.allocate(room_);
    *begin = '-';
    char* out = bare_ ? begin + static_cast<int>(negative) : put(begin, affixes(negative).prefix);
    out = mask_.group_size == 0 ? write_digits(out, whole, whole_digits) : write_groups(out, whole, whole_digits);
    if (has_fraction || mask_.always_shows_point) {
      out = put(out, mask_.decimal_symbol);
      char* const required = out + mask_.min_decimals;
      out = write_fraction(out, fraction, decimals);
      while (out > required && out[-1] == '0') --out;
      while (out < required) *out++ = '0';
    }
    if (!bare_) out = put(out, affixes(negative).suffix);
    text.release(room_ - (out - begin));
    return {begin, out};
  }

  /// Under the default masks, most of the decimals are zeros that need not be written.
  char* write_fraction(char* out, std::uint64_t fraction, int decimals) const {
    constexpr int dropped = 6;
    if (decimals - dropped >= mask_.min_decimals && fraction % power_of_ten[dropped] == 0) {
      return write_digits(out, fraction / power_of_ten[dropped], decimals - dropped);
    }
    return write_digits(out, fraction, decimals);
  }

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

  std::string_view write_slowly(const Decimal& value, Column& text) const {
    Digits number = Digits::of(value);
    if (number.count() > 0) number.point += mask_.shift;
    return write_rounded(value.sign() < 0, number, text);
  }

  std::string_view write_slowly(bool negative, double size, Column& text) const {
    if (std::isnan(size)) return not_a_number_text;
    if (std::isinf(size)) {
      return text.keep(affixes(negative).prefix + std::string(infinity_text) + affixes(negative).suffix);
    }
    Digits number = Digits::of(size, false);
    if (number.is_tie_at(digits_kept(number))) number = Digits::of(size, true);
    return write_rounded(negative, number, text);
  }

  std::string_view write_rounded(bool negative, Digits& number, Column& text) const {
    number.round_to(digits_kept(number));
    std::string written = affixes(negative).prefix;
    if (mask_.exponent_digits > 0) {
      append_scientific(number, written);
    } else {
      append_positional(number, written);
    }
    return text.keep(written.append(affixes(negative).suffix));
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
  bool bare_;
  bool quick_;
  std::size_t room_;  ///< Enough for any number that is written quickly.
};

}  // namespace

Column write_numbers(const Column& numbers, const NumberMask& mask) {
  const Writer writer(mask);
  if (numbers.type() == Type::integer) return map_to_text<std::int64_t>(numbers, writer);
  return numbers.type() == Type::number ? map_to_text<double>(numbers, writer) : map_to_text<Decimal>(numbers, writer);
}

}  // namespace samovar::engine
