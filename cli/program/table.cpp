#include "cli/program/table.h"

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>

#include "cli/terminal.h"

namespace samovar::cli {
namespace {

/// In columns of a terminal, where a Chinese character takes two.
std::size_t width_of(std::string_view text) {
  const std::size_t ample = text.size();
  return ample - (fmt::formatted_size("{:{}}", text, ample) - text.size());
}

}  // namespace

void print_listing(const Arguments& arguments, const std::vector<Json>& items, const Row& headings,
                   const std::function<Row(const Json&)>& row_of) {
  if (arguments.has("json")) {
    for (const Json& item : items) fmt::print("{}\n", item.dump());
    return;
  }
  std::vector<Row> rows;
  if (!headings.empty() && !items.empty()) rows.push_back(headings);
  std::ranges::transform(items, std::back_inserter(rows), row_of);

  std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
  for (Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  for (const Row& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) fmt::print("{:{}}  ", row[column], widths[column]);
    fmt::print("{}\n", row.back());
  }
}

std::string shown_time(const std::string& time) {
  std::tm parts{};
  if (strptime(time.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) == nullptr) return time;
  return fmt::format("{:%Y-%m-%d %H:%M}", fmt::localtime(timegm(&parts)));
}

std::string subject_line(const Json& item) {
  const std::string message = item.text("message");
  return message.substr(0, message.find_first_of("\r\n"));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace samovar::cli
