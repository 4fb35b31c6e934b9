#include "engine/value/masks/number_reader.h"

#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "engine/value/characters.h"
#include "engine/value/masks/digits.h"

namespace samovar::engine {
namespace {

/// A number of at most 18 digits.
struct Short {
  std::int64_t coefficient = 0;  ///< Without its sign.
  int decimals = 0;
  bool negative = false;

  std::int64_t with_sign() const { return negative ? -coefficient : coefficient; }
};

/// Any number, respelled as `digits[.digits][E[-]digits]` or `inf`.
struct Spelled {
  fmt::basic_memory_buffer<char, 64> bytes;
  bool negative = false;

  std::string_view text() const { return {bytes.data(), bytes.size()}; }
};

/// Bare digits take a quick way through 64-bit integers. All else is respelled and given to a general parser.
class Reader {
 public:
  Reader(const NumberMask& mask, bool lenient)
      : mask_(mask), lenient_(lenient), bare_(mask.is_bare()), point_(mask.decimal_symbol.front()) {
    if (is_grouped() && mask.grouping_symbol.size() == 1) comma_ = mask.grouping_symbol.front();
  }

  [[gnu::always_inline]] Outcome operator()(std::string_view text, std::int64_t& value) const {
    Short number;
    if (!scan_short(text, number)) return read_integer(text, value);
    value = number.with_sign();
    if (number.decimals > 0) value /= static_cast<std::int64_t>(power_of_ten[number.decimals]);
    return Outcome::done;
  }

  [[gnu::always_inline]] Outcome operator()(std::string_view text, double& value) const {
    Short number;
    if (!scan_short(text, number) || number.coefficient > std::int64_t{1} << 53) return read_double(text, value);
    // Both operands are exact, so the one division rounds correctly.
    const auto unit = static_cast<std::int64_t>(power_of_ten[number.decimals]);
    value = static_cast<double>(number.coefficient) / static_cast<double>(number.negative ? -unit : unit);
    return Outcome::done;
  }

  [[gnu::always_inline]] Outcome operator()(std::string_view text, Decimal& value) const {
    if (Short number; scan_short(text, number)) {
      value = Decimal(number.with_sign(), number.decimals);
      return Outcome::done;
    }
    const Outcome outcome = read_decimal(text, value);
    if (outcome != Outcome::wrong_format) return outcome;
    // A BigNumber may be in programmers' notation, whatever its mask.
    const auto plain = Decimal::parse(text);
    if (plain) value = *plain;
    return plain ? Outcome::done : outcome;
  }

 private:
  bool is_grouped() const { return mask_.group_size > 0 && mask_.grouping_symbol != mask_.decimal_symbol; }

  [[gnu::always_inline]] bool scan_short(std::string_view text, Short& number) const {
    if (!bare_ || text.empty()) return false;
    number.negative = text.front() == '-';
    text.remove_prefix(number.negative ? 1 : 0);
    if (text.empty() || text.size() > 18) return false;
    return (text.size() <= 8 && scan_word(text, number)) || scan_bytes(text, number);
  }

  /// For 1 to 8 bytes, all at once.
  [[gnu::always_inline]] bool scan_word(std::string_view text, Short& number) const {
    const std::size_t size = text.size();
    const auto part = [&]<typename Part>(Part /*width*/, std::size_t place) {
      return std::uint64_t{load_bytes<Part>(&text[place])} << 8 * place;
    };
    const std::uint64_t bytes =
        size >= 4 ? part(std::uint32_t{}, 0) | part(std::uint32_t{}, size - 4)
                  : part(std::uint8_t{}, 0) | part(std::uint8_t{}, size / 2) | part(std::uint8_t{}, size - 1);
    std::uint64_t digits = (bytes ^ in_every_byte('0')) << 8 * (8 - size);
    const std::uint64_t others = non_digits(digits);
    if (others != 0) {
      const int place = std::countr_zero(others) / 8;
      if ((others & (others - 1)) != 0 || size == 1 || text[size + place - 8] != point_) return false;
      // The digits before the point close up over it.
      const std::uint64_t before = (others >> 7) - 1;
      digits = (digits & before) << 8 | (digits & ~before << 8);
      number.decimals = 7 - place;
    }
    number.coefficient = static_cast<std::int64_t>(gather_digits(digits));
    return true;
  }

  [[gnu::always_inline]] bool scan_bytes(std::string_view text, Short& number) const {
    const char* next = text.begin();
    const auto take_digits = [&] {
      const char* const first = next;
      for (; next != text.end() && is_digit(*next); ++next)
        number.coefficient = number.coefficient * 10 + (*next - '0');
      return static_cast<int>(next - first);
    };
    const int first_group = take_digits();
    while (next != text.end() && *next == comma_) {
      ++next;
      if (take_digits() != 3) return false;
    }
    if (next == text.end()) return true;
    if (*next++ != point_) return false;
    number.decimals = take_digits();
    return next == text.end() && first_group + number.decimals > 0;
  }

  [[gnu::noinline]] Outcome read_integer(std::string_view text, std::int64_t& value) const {
    Decimal exact;
    if (const Outcome outcome = read_decimal(text, exact); outcome != Outcome::done) return outcome;
    const auto whole = exact.to_int64();
    value = whole.value_or(0);
    return whole ? Outcome::done : Outcome::out_of_range;
  }

  [[gnu::noinline]] Outcome read_double(std::string_view text, double& value) const {
    if (text == not_a_number_text) {
      value = std::numeric_limits<double>::quiet_NaN();
      return Outcome::done;
    }
    Spelled number;
    if (const Outcome outcome = respell(text, number); outcome != Outcome::done) return outcome;
    double size = 0;
    if (std::from_chars(number.bytes.begin(), number.bytes.end(), size).ec != std::errc{}) {
      // Too small is zero, and too large is an error.
      const auto exact = Decimal::parse(number.text());
      if (!exact || *exact > Decimal(1)) return Outcome::out_of_range;
    }
    value = (number.negative ? -size : size) / static_cast<double>(power_of_ten[mask_.shift]);
    return Outcome::done;
  }

  [[gnu::noinline]] Outcome read_decimal(std::string_view text, Decimal& value) const {
    Spelled number;
    if (const Outcome outcome = respell(text, number); outcome != Outcome::done) return outcome;
    const auto size = Decimal::parse(number.text());
    if (!size || size->scale() + mask_.shift > Decimal::max_digits) return Outcome::out_of_range;
    value = *size * Decimal(number.negative ? -1 : 1, mask_.shift);
    return Outcome::done;
  }

  Outcome respell(std::string_view text, Spelled& number) const {
    if (text.empty()) return Outcome::empty;
    const NumberMask::Affixes& positive = mask_.positive;
    const NumberMask::Affixes& negative = mask_.negative;
    bool may_be_positive = true;
    bool may_be_negative = true;
    // Of two affixes that both match, the longer one counts.
    const auto take_affix = [&](std::string_view if_positive, std::string_view if_negative) {
      may_be_positive = may_be_positive && text.starts_with(if_positive);
      may_be_negative = may_be_negative && text.starts_with(if_negative);
      if (may_be_positive && may_be_negative) {
        may_be_positive = if_positive.size() >= if_negative.size();
        may_be_negative = if_negative.size() >= if_positive.size();
      }
      return (may_be_positive || may_be_negative) && take_prefix(text, may_be_positive ? if_positive : if_negative);
    };
    const bool read = take_affix(positive.prefix, negative.prefix) && take_size(text, number) &&
                      take_affix(positive.suffix, negative.suffix) && (lenient_ || text.empty());
    number.negative = may_be_negative;
    return read ? Outcome::done : Outcome::wrong_format;
  }

  bool take_size(std::string_view& text, Spelled& number) const {
    if (take_prefix(text, infinity_text)) {
      number.bytes.append(std::string_view("inf"));
      return true;
    }
    const auto take_digits = [&] {
      int count = 0;
      for (; !text.empty() && is_digit(text.front()); text.remove_prefix(1), ++count) number.bytes.push_back(text[0]);
      return count;
    };
    // Takes `mark` only if a digit follows it.
    const auto take_mark = [&](std::string_view mark) {
      return text.size() > mark.size() && is_digit(text[mark.size()]) && take_prefix(text, mark);
    };

    int digits = take_digits();
    int last_group = 0;
    while (is_grouped() && take_mark(mask_.grouping_symbol)) {
      digits += last_group = take_digits();
    }
    // `1,5` is not fifteen: it is a number with another decimal symbol than the field's.
    if (!lenient_ && last_group != 0 && last_group != 3 && last_group != mask_.group_size) return false;
    if (take_prefix(text, mask_.decimal_symbol)) {
      number.bytes.push_back('.');
      digits += take_digits();
    }
    for (const std::string_view mark : {"E", "E-", "E+"}) {
      if (!take_mark(mark)) continue;
      number.bytes.append(mark);
      take_digits();
      break;
    }
    return digits > 0;
  }

  const NumberMask& mask_;
  bool lenient_;
  bool bare_;
  char point_;
  std::optional<char> comma_;
};

}  // namespace

Column read_numbers(const Column& text, Type type, const NumberMask& mask, bool lenient, Failures& failures) {
  const Reader reader(mask, lenient);
  if (type == Type::integer) return map_values<std::string_view, std::int64_t>(text, type, failures, reader);
  if (type == Type::number) return map_values<std::string_view, double>(text, type, failures, reader);
  return map_values<std::string_view, Decimal>(text, type, failures, reader);
}

}  // namespace samovar::engine
