#include "repo-server/runs/cron.h"

#include <algorithm>

#include "engine/value/calendar.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::runs {
namespace {

enum Place { minute, hour, day_of_month, month, day_of_week };

struct Field {
  std::string_view label;
  int least;
  int most;
  std::string_view names;  ///< Three letters for each value from the least.
};

constexpr auto fields = std::to_array<Field>({{"minute", 0, 59},
                                              {"hour", 0, 23},
                                              {"day of the month", 1, 31},
                                              {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                              {"day of the week", 0, 7, "sunmontuewedthufrisat"}});

constexpr auto shorthands = std::to_array<std::pair<std::string_view, std::string_view>>({{"@hourly", "0 * * * *"},
                                                                                          {"@daily", "0 0 * * *"},
                                                                                          {"@midnight", "0 0 * * *"},
                                                                                          {"@weekly", "0 0 * * 0"},
                                                                                          {"@monthly", "0 0 1 * *"},
                                                                                          {"@yearly", "0 0 1 1 *"},
                                                                                          {"@annually", "0 0 1 1 *"}});

int value_of(std::string_view text, const Field& field) {
  for (std::size_t at = 0; at < field.names.size(); at += 3) {
    if (meta::equal_ignoring_ascii_case(text, field.names.substr(at, 3))) return field.least + static_cast<int>(at / 3);
  }
  const int value = meta::parse_integer<int>(text).value_or(-1);
  if (value < field.least || value > field.most)
    throw UserError("'{:.20}' is no {}: that is from {} to {}", text, field.label, field.least, field.most);
  return value;
}

std::bitset<60> values_of(std::string_view list, const Field& field) {
  std::bitset<60> values;
  for (const std::string_view item : meta::split(list, ',')) {
    const std::string_view range = item.substr(0, item.find('/'));
    const bool has_step = range.size() < item.size();
    const int step = has_step ? meta::parse_integer<int>(item.substr(range.size() + 1)).value_or(0) : 1;
    const std::size_t dash = range.find('-');
    const int first = range == "*" ? field.least : value_of(range.substr(0, dash), field);
    int last = dash != std::string_view::npos ? value_of(range.substr(dash + 1), field)
               : range == "*" || has_step     ? field.most
                                              : first;
    // As in fri-sun.
    if (field.most == 7 && last == 0 && first > 0) last = 7;
    if (step < 1 || step > field.most || first > last)
      throw UserError("'{:.20}' makes no sense as a {}", item, field.label);
    for (int value = first; value <= last; value += step) values.set(value);
  }
  return values;
}

}  // namespace

Cron::Cron(std::string_view line, std::string_view zone) : zone_(zone) {
  for (const auto& [word, meaning] : shorthands) {
    if (line == word) line = meaning;
  }
  std::string spaced(line);
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string_view> words = meta::split(spaced, ' ');
  std::erase(words, "");
  if (words.size() != fields.size())
    throw UserError("a cron line has five fields: minute, hour, day of the month, month and day of the week");
  for (std::size_t place = 0; place < fields.size(); ++place) {
    fields_.at(place) = values_of(words[place], fields.at(place));
    is_any_.at(place) = words[place].starts_with('*');
  }
  if (fields_[day_of_week][7]) fields_[day_of_week].set(0);
}

bool Cron::has_day(std::int64_t local) const {
  const std::int64_t day = engine::floor_divide(local, engine::seconds_per_day);
  const engine::CivilDate date = engine::date_of(day);
  const bool by_date = fields_[day_of_month][date.day];
  const bool by_weekday = fields_[day_of_week][engine::weekday_of(day)];
  // As in cron, where both are given either will do.
  return fields_[month][date.month] &&
         (is_any_[day_of_month] || is_any_[day_of_week] ? by_date && by_weekday : by_date || by_weekday);
}

bool Cron::has_minute(std::int64_t local) const {
  const std::int64_t minutes = engine::floor_modulo(local, engine::seconds_per_day) / 60;
  return fields_[minute][minutes % 60] && fields_[hour][minutes / 60] && has_day(local);
}

bool Cron::fires_at(std::int64_t time) const {
  const std::int64_t local = zone_.to_local(time);
  if (is_any_[hour]) return has_minute(local);
  for (std::int64_t skipped = zone_.to_local(time - 60) + 60; skipped < local; skipped += 60) {
    if (has_minute(skipped)) return true;
  }
  if (!has_minute(local)) return false;
  const std::int64_t first_time_round = local - zone_.offset_at(time - engine::seconds_per_day);
  return first_time_round >= time || zone_.to_local(first_time_round) != local;
}

std::int64_t Cron::next_after(std::int64_t time) const {
  constexpr std::int64_t day = engine::seconds_per_day;
  // 29 February can take forty years to fall on a given day of the week.
  const std::int64_t end = time + day * 366 * 41;
  for (time = (engine::floor_divide(time, 60) + 1) * 60; time < end;) {
    if (fires_at(time)) return time;
    const std::int64_t local = zone_.to_local(time);
    time += has_day(local) || has_day(local + day) ? 60 : day / 2;
  }
  throw UserError("the cron line names a day that never comes");
}

}  // namespace samovar::runs
