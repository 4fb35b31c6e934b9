#pragma once

#include <array>
#include <string>
#include <string_view>

#include "engine/value/calendar.h"

namespace samovar::engine {

/// The words and the weeks of a locale's dates.
struct DateLocale {
  /// Takes Java's codes, such as `pt_BR`. No code means `en_US`; any other loads ICU. The result lasts as long as the
  /// process. Throws UserError for an unknown language. Thread-safe.
  static const DateLocale& named(std::string_view code);

  std::array<std::string, 12> months;
  std::array<std::string, 12> short_months;
  std::array<std::string, 7> weekdays;  ///< From Sunday.
  std::array<std::string, 7> short_weekdays;
  std::array<std::string, 2> halves_of_day;
  std::array<std::string, 2> eras;
  WeekRule weeks;
};

/// What the ICU module exports: changes `locale` from `en_US` to `code`. False for an unknown language.
extern "C" bool samovar_localise_dates(const char* code, DateLocale& locale);

}  // namespace samovar::engine
