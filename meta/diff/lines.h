#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meta/diff/diff.h"
#include "meta/diff/sequence.h"

/// Text as lines.
namespace samovar::meta {

using Lines = std::vector<std::string_view>;

/// Each with its end, if it has one.
Lines lines_of(std::string_view text);
Matches match_lines(const Lines& before, const Lines& after);

std::string with_lf(std::string_view text);
std::string with_crlf(std::string_view text);

/// A text, and what may be shown of it, line for line.
struct MaskedText {
  std::string_view text;
  std::string_view shown;
};

/// How a line ends makes no difference.
std::vector<Hunk> diff_lines(MaskedText before, MaskedText after);

}  // namespace samovar::meta
