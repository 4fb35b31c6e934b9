#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client/json.h"
#include "cli/program/command.h"

namespace samovar::cli {

using Row = std::vector<std::string>;

/// Prints the items as JSON lines if `--json` is given, and otherwise in aligned columns, under any headings.
void print_listing(const Arguments& arguments, const std::vector<Json>& items, const Row& headings,
                   const std::function<Row(const Json&)>& row_of);

/// The server's `2026-03-01T09:30:00Z` in local time, to the minute.
std::string shown_time(const std::string& time);

/// The first line of the `message` of a commit or of a move of a tag.
std::string subject_line(const Json& item);

/// "1 file", "2 files".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace samovar::cli
