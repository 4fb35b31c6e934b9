#include "engine/value/time_zone.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <vector>

#include <cctz/time_zone.h>

#include "engine/value/calendar.h"
#include "engine/value/characters.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct ZoneName {
  std::string_view brief;
  int minutes;
  std::string_view full;
};

// Where two share an abbreviation, the first is what it means in a text.
constexpr auto zone_names = std::to_array<ZoneName>({
    {"UTC", 0, "Coordinated Universal Time"},
    {"GMT", 0, "Greenwich Mean Time"},
    {"BST", 60, "British Summer Time"},
    {"WET", 0, "Western European Time"},
    {"WEST", 60, "Western European Summer Time"},
    {"CET", 60, "Central European Time"},
    {"CEST", 120, "Central European Summer Time"},
    {"EET", 120, "Eastern European Time"},
    {"EEST", 180, "Eastern European Summer Time"},
    {"MSK", 180, "Moscow Standard Time"},
    {"WAT", 60, "Western African Time"},
    {"CAT", 120, "Central African Time"},
    {"EAT", 180, "Eastern African Time"},
    {"SAST", 120, "South Africa Standard Time"},
    {"PKT", 300, "Pakistan Time"},
    {"IST", 330, "India Standard Time"},
    {"IST", 60, "Irish Summer Time"},
    {"IST", 120, "Israel Standard Time"},
    {"IDT", 180, "Israel Daylight Time"},
    {"ICT", 420, "Indochina Time"},
    {"WIB", 420, "West Indonesia Time"},
    {"SGT", 480, "Singapore Time"},
    {"HKT", 480, "Hong Kong Time"},
    {"JST", 540, "Japan Standard Time"},
    {"KST", 540, "Korea Standard Time"},
    {"AWST", 480, "Australian Western Standard Time"},
    {"ACST", 570, "Australian Central Standard Time"},
    {"ACDT", 630, "Australian Central Daylight Time"},
    {"AEST", 600, "Australian Eastern Standard Time"},
    {"AEDT", 660, "Australian Eastern Daylight Time"},
    {"NZST", 720, "New Zealand Standard Time"},
    {"NZDT", 780, "New Zealand Daylight Time"},
    {"BRT", -180, "Brasilia Time"},
    {"BRST", -120, "Brasilia Summer Time"},
    {"ART", -180, "Argentine Time"},
    {"COT", -300, "Colombia Time"},
    {"NST", -210, "Newfoundland Standard Time"},
    {"NDT", -150, "Newfoundland Daylight Time"},
    {"AST", -240, "Atlantic Standard Time"},
    {"ADT", -180, "Atlantic Daylight Time"},
    {"EST", -300, "Eastern Standard Time"},
    {"EDT", -240, "Eastern Daylight Time"},
    {"CST", -360, "Central Standard Time"},
    {"CST", 480, "China Standard Time"},
    {"CDT", -300, "Central Daylight Time"},
    {"MST", -420, "Mountain Standard Time"},
    {"MDT", -360, "Mountain Daylight Time"},
    {"PST", -480, "Pacific Standard Time"},
    {"PDT", -420, "Pacific Daylight Time"},
    {"AKST", -540, "Alaska Standard Time"},
    {"AKDT", -480, "Alaska Daylight Time"},
    {"HST", -600, "Hawaii Standard Time"},
});

/// Java's ids that tzdata lacks.
constexpr auto java_ids = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ACT", "Australia/Darwin"},    {"AET", "Australia/Sydney"},    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},        {"AST", "America/Anchorage"},   {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},          {"CAT", "Africa/Harare"},       {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},     {"CTT", "Asia/Shanghai"},       {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},        {"JST", "Asia/Tokyo"},          {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},        {"MIT", "Pacific/Apia"},        {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},    {"PLT", "Asia/Karachi"},        {"PNT", "America/Phoenix"},
    {"PST", "America/Los_Angeles"}, {"PRT", "America/Puerto_Rico"}, {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
});

cctz::time_zone load(std::string_view id) {
  if (id.empty()) return cctz::local_time_zone();
  if (std::string_view rest = id; take_prefix(rest, "GMT")) {
    const auto offset = take_utc_offset(rest);
    if (offset && rest.empty()) return cctz::fixed_time_zone(cctz::seconds(*offset));
  }
  const auto* alias = std::ranges::find_if(java_ids, [&](const auto& pair) { return pair.first == id; });
  cctz::time_zone zone;
  if (!cctz::load_time_zone(std::string(alias == java_ids.end() ? id : alias->second), &zone)) {
    throw UserError("there is no time zone '{}'", id);
  }
  return zone;
}

cctz::time_point<cctz::seconds> instant(std::int64_t utc) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(utc));
}

}  // namespace

/// Two centuries of offsets in a table, which is several times quicker than asking cctz.
class TimeZone::Rules {
 public:
  static constexpr std::int64_t table_begin = day_of(1900, 1, 1) * seconds_per_day;
  static constexpr std::int64_t table_end = day_of(2100, 1, 1) * seconds_per_day;
  /// A winter's and a summer's day under the rules now in force.
  static constexpr std::array<std::int64_t, 2> seasons{table_end, table_end + 182 * seconds_per_day};

  explicit Rules(cctz::time_zone zone)
      : zone_(zone), standard_offset_(std::min(at(seasons[0]).offset, at(seasons[1]).offset)) {
    for (std::int64_t begin = table_begin; begin < table_end; begin = periods_.back().end) {
      cctz::time_zone::civil_transition change;
      const bool changes = zone_.next_transition(instant(begin), &change);
      const int offset = at(begin).offset;
      periods_.push_back({changes ? change.from - cctz::civil_second() - offset : table_end, offset});
      while (table_begin + (std::ssize(first_periods_) << slot_bits) < std::min(periods_.back().end, table_end)) {
        first_periods_.push_back(static_cast<std::uint32_t>(periods_.size() - 1));
      }
    }
  }

  bool is_fixed() const { return periods_.size() == 1; }
  cctz::time_zone::absolute_lookup at(std::int64_t utc) const { return zone_.lookup(instant(utc)); }

  int offset_at(std::int64_t utc) const {
    // Java knows no local mean time before 1900, and users' stored dates depend on that.
    if (utc < table_begin) return standard_offset_;
    if (utc >= table_end) return at(utc).offset;
    const Period* period = &periods_[first_periods_[(utc - table_begin) >> slot_bits]];
    while (utc >= period->end) ++period;
    return period->offset;
  }

 private:
  static constexpr int slot_bits = 21;  // 24 days

  struct Period {
    std::int64_t end;
    int offset;
  };

  cctz::time_zone zone_;
  int standard_offset_;
  std::vector<Period> periods_;
  std::vector<std::uint32_t> first_periods_;  ///< For each slot of time, the period in which it starts.
};

TimeZone::TimeZone(std::string_view id) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Rules>> loaded;
  const std::scoped_lock lock(mutex);
  auto& rules = loaded[std::string(id)];
  if (!rules) rules = std::make_shared<const Rules>(load(id));
  rules_ = rules;
  if (rules->is_fixed()) fixed_offset_ = rules->offset_at(0);
}

int TimeZone::look_up(std::int64_t utc) const { return rules_->offset_at(utc); }

std::int64_t TimeZone::resolve(std::int64_t local) const {
  const int later = rules_->offset_at(local + seconds_per_day);
  return local - (rules_->offset_at(local - later) == later ? later : rules_->offset_at(local - seconds_per_day));
}

std::string TimeZone::name_at(std::int64_t utc, bool in_full) const {
  const int offset = offset_at(utc);
  const std::string_view brief = rules_->at(utc).abbr;
  for (const ZoneName& name : zone_names) {
    if (name.brief == brief && name.minutes * 60 == offset) return std::string(in_full ? name.full : brief);
  }
  // Only names that `take_name` would understand.
  const bool is_name = !in_full && brief.find_first_of("+-") == std::string_view::npos &&
                       std::ranges::any_of(Rules::seasons, [&](std::int64_t season) {
                         return brief == rules_->at(season).abbr && offset == offset_at(season);
                       });
  return is_name ? std::string(brief) : "GMT" + utc_offset_text(offset, ":");
}

std::optional<int> TimeZone::take_name(std::string_view& text) const {
  for (const ZoneName& name : zone_names) {
    if (take_prefix_in_any_case(text, name.full)) return name.minutes * 60;
  }
  const auto* end =
      std::ranges::find_if(text, [](char letter) { return (letter | 0x20) < 'a' || (letter | 0x20) > 'z'; });
  const std::string_view word(text.begin(), end);
  text.remove_prefix(word.size());
  if (word.empty()) return std::nullopt;
  for (const std::int64_t season : Rules::seasons) {
    if (meta::equal_ignoring_ascii_case(word, rules_->at(season).abbr)) return offset_at(season);
  }
  for (const ZoneName& name : zone_names) {
    if (meta::equal_ignoring_ascii_case(word, name.brief)) return name.minutes * 60;
  }
  return std::nullopt;
}

std::optional<int> take_utc_offset(std::string_view& text) {
  std::string_view rest = text;
  const auto take_digits = [&](std::size_t at_least) {
    std::size_t count = 0;
    while (count < 2 && count < rest.size() && is_digit(rest[count])) ++count;
    const auto number = count < at_least ? std::nullopt : meta::parse_integer<int>(rest.substr(0, count));
    rest.remove_prefix(count);
    return number;
  };
  const bool negative = take_prefix(rest, "-");
  if (!negative && !take_prefix(rest, "+")) return std::nullopt;
  const auto hours = take_digits(1);
  const bool has_minutes = take_prefix(rest, ":") || (!rest.empty() && is_digit(rest.front()));
  const auto minutes = has_minutes ? take_digits(2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  text = rest;
  return (*hours * 60 + *minutes) * (negative ? -60 : 60);
}

std::string utc_offset_text(int offset, std::string_view separator) {
  const int minutes = std::abs(offset) / 60;
  return fmt::format("{}{:02}{}{:02}", offset < 0 ? '-' : '+', minutes / 60, separator, minutes % 60);
}

}  // namespace samovar::engine
