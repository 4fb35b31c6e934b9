#pragma once

#include <string>
#include <string_view>

#include "engine/value/field.h"

namespace samovar::engine {

/// What a pattern of Java's DecimalFormat says, with a field's symbols put in.
struct NumberMask {
  struct Affixes {
    std::string prefix;
    std::string suffix;

    friend bool operator==(const Affixes&, const Affixes&) = default;
  };

  /// Throws UserError for a malformed pattern.
  NumberMask(std::string_view pattern, const Field& symbols);

  /// Whether a number is its digits and at most a minus and a one-byte decimal symbol.
  bool is_bare() const;

  Affixes positive;
  Affixes negative;
  std::string decimal_symbol;
  std::string grouping_symbol;
  int group_size = 0;  ///< 0 for no grouping.
  int min_whole_digits = 0;
  int max_whole_digits = 0;  ///< Matters only with an exponent.
  int min_decimals = 0;
  int max_decimals = 0;
  int exponent_digits = 0;  ///< 0 for no exponent.
  int shift = 0;            ///< The power of ten between a value and its text: 2 for per cent.
  bool always_shows_point = false;
};

inline constexpr std::string_view infinity_text = "∞";
inline constexpr std::string_view not_a_number_text = "NaN";

}  // namespace samovar::engine
