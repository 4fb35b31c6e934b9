#include "engine/value/masks/date_reader.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "engine/value/characters.h"
#include "engine/value/masks/digits.h"

namespace samovar::engine {
namespace {

using Grid = DateMask::Grid;
using Part = std::optional<int>;

bool fits(std::string_view text, const Grid& grid) {
  if (text.size() != grid.size || grid.size < 8) return false;
  const auto faults_at = [&](std::size_t place) {
    const auto difference = load_bytes<std::uint64_t>(&text[place]) ^ load_bytes<std::uint64_t>(&grid.zeros[place]);
    return difference | (difference + load_bytes<std::uint64_t>(&grid.margins[place]));
  };
  std::uint64_t faults = faults_at(grid.size - 8);
  for (std::size_t place = 0; place + 8 < grid.size; place += 8) faults |= faults_at(place);
  return (faults & in_every_byte(0x80)) == 0;
}

/// The quick way, for an ordinary date with each digit in its place. False leaves the text to the Parser.
[[gnu::always_inline]] inline bool read_on_grid(std::string_view text, const DateMask& mask, Timestamp& time) {
  if (!mask.grid || !fits(text, *mask.grid)) return false;
  const Grid& grid = *mask.grid;
  const auto pair = [&](int place, int if_absent) {
    return place == Grid::absent ? if_absent : (text[place] - '0') * 10 + (text[place + 1] - '0');
  };
  const int year = grid.year == Grid::absent ? 1970 : pair(grid.year, 0) * 100 + pair(grid.year + 2, 0);
  const int month = pair(grid.month, 1);
  const int day = pair(grid.day, 1);
  const int hour = pair(grid.hour, 0);
  const int minute = pair(grid.minute, 0);
  const int second = pair(grid.second, 0);
  static constexpr std::array<int, 13> days_in_month{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (year <= 1582 || month > 12 || day < 1 || day > days_in_month[month] || hour > 23 || minute > 59 || second > 59) {
    return false;
  }
  const std::int64_t local = day_of(year, month, day) * seconds_per_day + hour * 3600 + minute * 60 + second;
  time = {mask.zone.to_utc(local), 0};
  if (grid.fraction != Grid::absent) {
    for (const char digit : text.substr(grid.fraction, grid.fraction_digits)) {
      time.nanoseconds = time.nanoseconds * 10 + (digit - '0');
    }
    time.nanoseconds *= static_cast<std::int32_t>(power_of_ten[9 - grid.fraction_digits]);
  }
  return mask.zone.to_local(time.seconds) == local;
}

/// Reads one text with any mask: first the parts that it states, then the instant that they mean.
class Parser {
 public:
  Parser(std::string_view text, const DateMask& mask) : rest_(text), mask_(mask), weeks_(mask.locale->weeks) {}

  Outcome read(Timestamp& time) {
    if (rest_.empty()) return Outcome::empty;
    for (auto item = mask_.items.begin(); item != mask_.items.end(); ++item) {
      const bool abuts = item + 1 != mask_.items.end() && item[1].is_number;
      if (!take(*item, abuts)) return Outcome::wrong_format;
    }
    // `YYYY-MM-dd` is a common slip for `yyyy-MM-dd`.
    if (!week_ && !year_) year_ = std::exchange(week_year_, std::nullopt);
    Outcome outcome = resolve(time);
    if (short_year_ != nullptr && time.seconds < century_start()) {
      Part& year = *short_year_ ? *short_year_ : year_;
      *year += 100;
      outcome = resolve(time);
    }
    return outcome;
  }

  bool read_all() const { return rest_.empty(); }

 private:
  /// Two-digit years fall in the century that starts 80 years ago.
  static std::int64_t century_start() {
    static const std::int64_t start = [] {
      const std::int64_t now = std::time(nullptr);
      const CivilDate today = date_of(now / seconds_per_day);
      return day_of(today.year - 80, today.month, today.day) * seconds_per_day + now % seconds_per_day;
    }();
    return start;
  }

  bool take(const DateMask::Item& item, bool abuts) {
    if (item.letter == 0) return take_prefix(rest_, item.text);
    const std::size_t before = rest_.size();
    while (rest_.starts_with(' ') || rest_.starts_with('\t')) rest_.remove_prefix(1);
    if (!item.is_number) return take_words(item.letter);

    // Only a number that runs into the next one has the width that the mask shows, blanks included.
    const auto blanks = static_cast<std::ptrdiff_t>(before - rest_.size());
    const std::string_view room = abuts ? rest_.substr(0, std::max<std::ptrdiff_t>(item.count - blanks, 0)) : rest_;
    const std::string_view digits(room.begin(), std::ranges::find_if_not(room, is_digit));
    rest_.remove_prefix(digits.size());
    int value = 0;
    for (const char digit : digits.substr(0, 9)) value = value * 10 + (digit - '0');
    if (item.letter == 'S' && mask_.has_fractions) {
      nanoseconds_ = value * static_cast<std::int64_t>(power_of_ten[9 - std::min<std::size_t>(digits.size(), 9)]);
    } else if (digits.size() > 9) {
      return false;
    } else {
      note(item, value, digits.size());
    }
    return !digits.empty();
  }

  void note(const DateMask::Item& item, int value, std::size_t digits) {
    const auto within = [&](int lowest, int highest) {
      in_range_ = in_range_ && value >= lowest && value <= highest;
      return value;
    };
    switch (item.letter) {
      case 'y':
      case 'Y': {
        Part& year = item.letter == 'y' ? year_ : week_year_;
        year = value;
        if (item.count > 2 || digits != 2) break;
        const int first = date_of(century_start() / seconds_per_day).year;
        year = first + static_cast<int>(floor_modulo(value - first, 100));
        if (year == first) short_year_ = &year;
        break;
      }
      case 'w': week_ = value; break;
      case 'W': week_of_month_ = value; break;
      case 'D': day_of_year_ = value; break;
      case 'd': day_ = value; break;
      case 'F': weekday_in_month_ = value; break;
      case 'u': weekday_ = within(1, 7) % 7; break;
      case 'H': hour_ = within(0, 23); break;
      case 'k': hour_ = within(1, 24) == 24 ? 0 : value; break;
      case 'K': hour_of_half_ = within(0, 11); break;
      case 'h': hour_of_half_ = within(1, 12) == 12 ? 0 : value; break;
      case 'm': minute_ = within(0, 59); break;
      case 's': second_ = within(0, 59); break;
      case 'S': nanoseconds_ = within(0, 999) * std::int64_t{1'000'000}; break;
      default: month_ = value;
    }
  }

  /// Takes the longest of the names that matches, and gives its index in its list.
  Part take_name(std::initializer_list<std::span<const std::string>> lists) {
    const std::string_view text = rest_;
    Part found;
    for (const std::span<const std::string> names : lists) {
      for (std::size_t index = 0; index < names.size(); ++index) {
        std::string_view rest = text;
        if (!take_prefix_in_any_case(rest, names[index]) || rest.size() >= rest_.size()) continue;
        rest_ = rest;
        found = static_cast<int>(index);
      }
    }
    return found;
  }

  Part take_zone(char letter) {
    if (letter == 'X') return take_prefix(rest_, "Z") ? 0 : take_utc_offset(rest_);
    if (const Part offset = take_utc_offset(rest_)) return offset;
    if (take_prefix_in_any_case(rest_, "GMT")) return take_utc_offset(rest_).value_or(0);
    return mask_.zone.take_name(rest_);
  }

  bool take_words(char letter) {
    const DateLocale& locale = *mask_.locale;
    switch (letter) {
      case 'G': return (era_ = take_name({locale.eras})).has_value();
      case 'E': return (weekday_ = take_name({locale.weekdays, locale.short_weekdays})).has_value();
      case 'a': return (half_ = take_name({locale.halves_of_day})).has_value();
      case 'M':
      case 'L':
        month_ = take_name({locale.months, locale.short_months});
        if (month_) ++*month_;
        return month_.has_value();
      default: return (offset_ = take_zone(letter)).has_value();
    }
  }

  int year() const { return era_ == 0 ? 1 - year_.value_or(1970) : year_.value_or(1970); }

  std::int64_t day() const {
    const std::int64_t first_of_month = day_of(year(), month_.value_or(1), 1);
    const auto in_week = [&](std::int64_t first_day, std::int64_t week) {
      return weeks_.first_week(first_day) + 7 * (week - 1) + (weekday_ ? weeks_.days_into_week(*weekday_) : 0);
    };
    if (day_of_year_) return day_of(year(), 1, 1) + *day_of_year_ - 1;
    if (day_) return day_of(year_ ? year() : week_year_.value_or(1970), month_.value_or(1), *day_);
    if (week_) return in_week(day_of(week_year_.value_or(year()), 1, 1), *week_);
    if (week_of_month_) return in_week(first_of_month, *week_of_month_);
    if (!weekday_ && !weekday_in_month_) return first_of_month;
    return first_of_month + floor_modulo(weekday_.value_or(weeks_.first_weekday) - weekday_of(first_of_month), 7) +
           7 * (weekday_in_month_.value_or(1) - std::int64_t{1});
  }

  /// Whether every part that the text states is true of this day.
  bool describes(std::int64_t day) const {
    const CivilDate date = date_of(day);
    const bool year_is_of_week = week_ && !day_ && !day_of_year_;
    return year_ != 0 && (!year_ || year_is_of_week || year() == date.year) && (!month_ || month_ == date.month) &&
           (!day_ || day_ == date.day) && (!weekday_ || weekday_ == weekday_of(day)) &&
           (!day_of_year_ || day_of_year_ == day_of_year(day)) && (!week_ || week_ == weeks_.week_of(day).number) &&
           (!week_of_month_ || week_of_month_ == weeks_.week_of_month(day)) &&
           (!weekday_in_month_ || weekday_in_month_ == (date.day + 6) / 7);
  }

  Outcome resolve(Timestamp& time) const {
    const std::int64_t days = day();
    // Beyond this, milliseconds would not fit 64 bits.
    if (std::abs(days) > 100'000'000'000) return Outcome::out_of_range;
    const std::int64_t hour = hour_ ? *hour_ : hour_of_half_.value_or(0) + 12 * half_.value_or(0);
    const std::int64_t local =
        days * seconds_per_day + (hour * 60 + minute_) * 60 + second_ + nanoseconds_ / 1'000'000'000;
    time = {offset_ ? local - *offset_ : mask_.zone.to_utc(local),
            static_cast<std::int32_t>(nanoseconds_ % 1'000'000'000)};
    if (mask_.lenient) return Outcome::done;
    // A day whose clocks skip midnight still exists.
    const bool skipped = !offset_ && (hour_ || hour_of_half_) && mask_.zone.to_local(time.seconds) != local;
    const bool exists = in_range_ && !skipped && (!half_ || half_ == hour / 12) && describes(days);
    return exists ? Outcome::done : Outcome::no_such_date;
  }

  std::string_view rest_;
  const DateMask& mask_;
  const WeekRule& weeks_;
  Part era_, year_, month_, day_, day_of_year_;
  Part week_year_, week_, week_of_month_, weekday_, weekday_in_month_;
  Part hour_, hour_of_half_, half_, offset_;
  int minute_ = 0;
  int second_ = 0;
  std::int64_t nanoseconds_ = 0;
  bool in_range_ = true;
  Part* short_year_ = nullptr;  ///< A two-digit year in which the century starts, so that the day decides.
};

[[gnu::noinline]] Outcome parse(std::string_view text, const DateMask& mask, std::span<const DateMask> other_forms,
                                Timestamp& time) {
  Parser parser(text, mask);
  const Outcome outcome = parser.read(time);
  if (outcome == Outcome::done && parser.read_all()) return outcome;
  for (const DateMask& form : other_forms) {
    Parser other(text, form);
    Timestamp found;
    if (!read_on_grid(text, form, found) && (other.read(found) != Outcome::done || !other.read_all())) continue;
    time = found;
    return Outcome::done;
  }
  return outcome;
}

}  // namespace

Column read_dates(const Column& text, const DateMask& mask, Failures& failures) {
  return map_values<std::string_view, std::int64_t>(
      text, Type::date, failures, [&](std::string_view value, std::int64_t& date) {
        Timestamp time;
        const Outcome outcome = read_on_grid(value, mask, time) ? Outcome::done : parse(value, mask, {}, time);
        date = milliseconds_of(time);
        return outcome;
      });
}

Column read_timestamps(const Column& text, const DateMask& mask, std::span<const DateMask> standard_forms,
                       Failures& failures) {
  return map_values<std::string_view, Timestamp>(
      text, Type::timestamp, failures, [&](std::string_view value, Timestamp& time) {
        return read_on_grid(value, mask, time) ? Outcome::done : parse(value, mask, standard_forms, time);
      });
}

}  // namespace samovar::engine
