#include <algorithm>
#include <memory>
#include <span>

#include <unicode/calendar.h>
#include <unicode/dtfmtsym.h>
#include <unicode/uchar.h>

#include "engine/value/masks/date_locale.h"

namespace samovar::engine {
namespace {

using Symbols = icu::DateFormatSymbols;

/// How Java 8, whose names are in users' files, spells a language's names differently from ICU.
struct Spelling {
  bool capitals = false;
  int letters = 0;  ///< If not 0, a name is cut to at most so many letters and has no full stop.
};

void copy_names(const icu::UnicodeString* names, std::span<std::string> target, Spelling spelling = {}, int first = 0) {
  const std::span given(names, first + target.size());
  for (std::string& text : target) {
    icu::UnicodeString name = given[first++];
    if (spelling.letters > 0) name.findAndReplace(u".", u"").truncate(spelling.letters);
    if (spelling.capitals) name.replace(0, 1, u_totitle(name.char32At(0)));
    text.clear();
    name.toUTF8String(text);
  }
}

bool is_one_of(std::string_view language, std::initializer_list<std::string_view> languages) {
  return std::ranges::find(languages, language) != languages.end();
}

}  // namespace

bool samovar_localise_dates(const char* code, DateLocale& locale) {
  const icu::Locale place(code);
  const std::string_view language = place.getLanguage();
  int count = 0;
  const icu::Locale* known = icu::Locale::getAvailableLocales(count);
  if (std::ranges::none_of(std::span(known, count),
                           [&](const icu::Locale& other) { return language == other.getLanguage(); })) {
    return false;
  }

  UErrorCode status = U_ZERO_ERROR;
  const Symbols symbols(place, status);
  const std::unique_ptr<icu::Calendar> calendar(icu::Calendar::createInstance(*icu::TimeZone::getGMT(), place, status));
  if (U_FAILURE(status) != 0) return false;
  locale.weeks = {calendar->getFirstDayOfWeek(status) - UCAL_SUNDAY, calendar->getMinimalDaysInFirstWeek()};
  if (language == "en") return true;

  const bool capitals = language == "pt";
  const int letters = is_one_of(language, {"de", "es", "it", "nl", "pt", "ru", "sv", "da"}) ? 3 : 0;
  const auto short_form = language == "de" ? Symbols::STANDALONE : Symbols::FORMAT;
  copy_names(symbols.getMonths(count), locale.months, {capitals});
  copy_names(symbols.getMonths(count, short_form, Symbols::ABBREVIATED), locale.short_months, {false, letters});
  copy_names(symbols.getWeekdays(count), locale.weekdays, {capitals}, UCAL_SUNDAY);
  copy_names(symbols.getShortWeekdays(count), locale.short_weekdays, {capitals || language == "ru", letters},
             UCAL_SUNDAY);
  if (is_one_of(language, {"ja", "ko", "zh", "ar", "el", "th"})) {
    copy_names(symbols.getAmPmStrings(count), locale.halves_of_day);
  }
  if (!is_one_of(language, {"nl", "pt"})) copy_names(symbols.getEras(count), locale.eras);
  return true;
}

}  // namespace samovar::engine
