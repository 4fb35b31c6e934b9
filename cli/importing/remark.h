#pragma once

#include <cstdio>

#include <fmt/core.h>

#include "cli/terminal.h"

namespace samovar::cli {

/// A line on standard error, after all that has been printed.
inline void remark(std::string_view heading, std::string_view text) {
  std::fflush(stdout);
  fmt::print(stderr, "{}: {}\n", heading, printable(text));
}

}  // namespace samovar::cli
