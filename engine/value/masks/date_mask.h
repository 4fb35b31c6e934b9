#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/value/field.h"
#include "engine/value/masks/date_locale.h"
#include "engine/value/time_zone.h"

namespace samovar::engine {

/// What a pattern of Java's SimpleDateFormat says, with a field's locale, zone and leniency.
struct DateMask {
  /// A run of one pattern letter or, with no letter, literal text.
  struct Item {
    char letter = 0;
    int count = 0;
    std::string text;

    bool is_number = false;
  };

  /// The shape of a mask such as `dd.MM.yyyy HH:mm`, whose texts have every digit in a known place.
  struct Grid {
    static constexpr std::size_t max_size = 32;
    static constexpr int absent = -1;

    std::size_t size = 0;
    std::array<char, max_size> zeros{};  ///< The text, with 0 for each digit.
    /// Added to a byte's difference from `zeros`, this sets its top bit unless the byte is allowed there.
    std::array<char, max_size> margins{};
    int year = absent;
    int month = absent;
    int day = absent;
    int hour = absent;
    int minute = absent;
    int second = absent;
    int fraction = absent;
    int fraction_digits = 0;
  };

  /// Throws UserError for a malformed pattern, or an unknown locale or zone.
  DateMask(std::string_view pattern, const Field& field);

  std::vector<Item> items;
  std::optional<Grid> grid;
  const DateLocale* locale;
  TimeZone zone;
  bool lenient;
  bool has_fractions;  ///< `S` is a fraction of a second, as for a Timestamp, and not a count of milliseconds.
};

}  // namespace samovar::engine
