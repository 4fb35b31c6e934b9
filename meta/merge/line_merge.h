#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "meta/xml.h"

namespace samovar::meta {

/// Lines that both sides changed, or changed next to each other. The spans count lines, from 0.
struct LineClash {
  Span base;
  Span ours;
  Span theirs;
};

/// A side that only changed the kind of line end has changed no line.
std::string merge_lines(std::string_view base, std::string_view ours, std::string_view theirs,
                        const std::function<bool(const LineClash&)>& takes_theirs);

}  // namespace samovar::meta
