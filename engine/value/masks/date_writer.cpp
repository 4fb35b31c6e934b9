#include "engine/value/masks/date_writer.h"

#include "engine/value/map_values.h"
#include "engine/value/masks/digits.h"

namespace samovar::engine {
namespace {

using Grid = DateMask::Grid;

struct LocalTime {
  LocalTime(Timestamp time, const TimeZone& zone)
      : instant(time),
        offset(zone.offset_at(time.seconds)),
        day(floor_divide(time.seconds + offset, seconds_per_day)),
        second_of_day(static_cast<int>(time.seconds + offset - day * seconds_per_day)),
        date(date_of(day)) {}

  int hour() const { return second_of_day / 3600; }
  int minute() const { return second_of_day / 60 % 60; }
  int second() const { return second_of_day % 60; }
  /// The first `digits` of the nine in the fraction of the second.
  std::uint64_t fraction(int digits) const { return instant.nanoseconds / power_of_ten[9 - digits]; }

  Timestamp instant;
  int offset;
  std::int64_t day;
  int second_of_day;
  CivilDate date;
};

constexpr auto digit_pairs = [] {
  std::array<char, 200> pairs{};
  for (std::size_t value = 0; value < 100; ++value) {
    pairs[2 * value] = static_cast<char>('0' + value / 10);
    pairs[2 * value + 1] = static_cast<char>('0' + value % 10);
  }
  return pairs;
}();

std::string_view write_on_grid(const LocalTime& time, const Grid& grid, Column& text) {
  char* const out = text.allocate(Grid::max_size);
  text.release(Grid::max_size - grid.size);
  std::memcpy(out, grid.zeros.data(), Grid::max_size);
  const auto put_pair = [&](int place, int value) { std::memcpy(out + place, &digit_pairs[2 * value], 2); };
  if (grid.year != Grid::absent) {
    put_pair(grid.year, time.date.year / 100);
    put_pair(grid.year + 2, time.date.year % 100);
  }
  if (grid.month != Grid::absent) put_pair(grid.month, time.date.month);
  if (grid.day != Grid::absent) put_pair(grid.day, time.date.day);
  if (grid.hour != Grid::absent) put_pair(grid.hour, time.hour());
  if (grid.minute != Grid::absent) put_pair(grid.minute, time.minute());
  if (grid.second != Grid::absent) put_pair(grid.second, time.second());
  if (grid.fraction != Grid::absent && time.instant.nanoseconds != 0) {
    char* digit = out + grid.fraction + grid.fraction_digits;
    for (auto rest = time.fraction(grid.fraction_digits); rest != 0; rest /= 10) {
      *--digit = static_cast<char>('0' + rest % 10);
    }
  }
  return {out, grid.size};
}

void append_number(std::uint64_t value, int at_least, std::string& text) {
  constexpr int widest = 20;
  if (at_least > widest) text.append(at_least - widest, '0');
  std::array<char, widest + 8> digits;
  text.append(digits.data(), write_digits(digits.data(), value, std::min(at_least, widest)) - digits.data());
}

void append_fraction(const LocalTime& time, int count, std::string& text) {
  // Milliseconds are never cut short: `ss.S` writes 05.0 or 05.120.
  const int digits = std::min(time.fraction(3) == 0 ? count : std::max(count, 3), 9);
  append_number(time.fraction(digits), digits, text);
  if (count > digits) text.append(count - digits, '0');
}

int number_for(const DateMask::Item& item, const LocalTime& time, const WeekRule& weeks) {
  const auto in_era = [&](int year) {
    const int counted = year > 0 ? year : 1 - year;
    return item.count == 2 ? counted % 100 : counted;
  };
  switch (item.letter) {
    case 'y': return in_era(time.date.year);
    case 'Y': return in_era(weeks.week_of(time.day).year);
    case 'w': return weeks.week_of(time.day).number;
    case 'W': return weeks.week_of_month(time.day);
    case 'D': return day_of_year(time.day);
    case 'd': return time.date.day;
    case 'F': return (time.date.day + 6) / 7;
    case 'u': return iso_weeks.days_into_week(weekday_of(time.day)) + 1;
    case 'H': return time.hour();
    case 'k': return (time.hour() + 23) % 24 + 1;
    case 'K': return time.hour() % 12;
    case 'h': return (time.hour() + 11) % 12 + 1;
    case 'm': return time.minute();
    case 's': return time.second();
    case 'S': return static_cast<int>(time.fraction(3));
    default: return time.date.month;
  }
}

void append_words(const DateMask::Item& item, const LocalTime& time, const DateMask& mask, std::string& text) {
  const DateLocale& locale = *mask.locale;
  const bool in_full = item.count >= 4;
  switch (item.letter) {
    case 0: text += item.text; break;
    case 'G': text += locale.eras[time.date.year > 0 ? 1 : 0]; break;
    case 'E': text += (in_full ? locale.weekdays : locale.short_weekdays)[weekday_of(time.day)]; break;
    case 'a': text += locale.halves_of_day[time.hour() / 12]; break;
    case 'z': text += mask.zone.name_at(time.instant.seconds, in_full); break;
    case 'Z': text += utc_offset_text(time.offset, ""); break;
    case 'X':
      text += time.offset == 0 ? "Z" : utc_offset_text(time.offset, item.count == 3 ? ":" : "");
      if (time.offset != 0 && item.count == 1) text.resize(text.size() - 2);
      break;
    default: text += (in_full ? locale.months : locale.short_months)[time.date.month - 1];
  }
}

}  // namespace

[[gnu::noinline]] void append_date(Timestamp time, const DateMask& mask, std::string& text) {
  const LocalTime local(time, mask.zone);
  for (const DateMask::Item& item : mask.items) {
    if (item.letter == 'S' && mask.has_fractions) {
      append_fraction(local, item.count, text);
    } else if (item.is_number) {
      append_number(number_for(item, local, mask.locale->weeks), item.count, text);
    } else {
      append_words(item, local, mask, text);
    }
  }
}

[[gnu::flatten]] Column write_dates(const Column& dates, const DateMask& mask) {
  std::string scratch;
  const auto write = [&](Timestamp time, Column& text) {
    if (mask.grid) {
      const LocalTime local(time, mask.zone);
      if (local.date.year > 0 && local.date.year < 10'000) return write_on_grid(local, *mask.grid, text);
    }
    scratch.clear();
    append_date(time, mask, scratch);
    return text.keep(scratch);
  };
  if (dates.type() == Type::timestamp) return map_to_text<Timestamp>(dates, write);
  return map_to_text<std::int64_t>(dates,
                                   [&](std::int64_t date, Column& text) { return write(timestamp_of(date), text); });
}

}  // namespace samovar::engine
