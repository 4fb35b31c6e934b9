#include "meta/diff/lines.h"

#include <algorithm>

namespace samovar::meta {
namespace {

constexpr std::size_t context_lines = 2;

Lines bare_lines(std::string_view text) {
  Lines lines = lines_of(text);
  for (std::string_view& line : lines) {
    if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  }
  return lines;
}

/// One line of the whole comparison, and how many of each text come before it.
struct Row {
  char mark;
  std::size_t before;
  std::size_t after;
};

std::vector<Row> rows_of(const Matches& matches, std::size_t after_size) {
  std::vector<Row> rows;
  std::size_t after = 0;
  for (std::size_t before = 0; before < matches.size(); ++before) {
    if (matches[before] == unmatched) {
      rows.push_back({'-', before, after});
      continue;
    }
    while (after < matches[before]) rows.push_back({'+', before, after++});
    rows.push_back({' ', before, after++});
  }
  while (after < after_size) rows.push_back({'+', matches.size(), after++});
  return rows;
}

}  // namespace

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

Matches match_lines(const Lines& before, const Lines& after) {
  Numbering number;
  const auto numbers = [&](const Lines& lines) {
    std::vector<int> found(lines.size());
    std::ranges::transform(lines, found.begin(), [&](std::string_view line) { return number(std::string(line)); });
    return found;
  };
  return match_in_order(numbers(before), numbers(after));
}

std::string with_lf(std::string_view text) {
  std::string changed;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) changed += text[at];
  }
  return changed;
}

std::string with_crlf(std::string_view text) {
  std::string changed;
  for (const char letter : text) {
    if (letter == '\n' && !changed.ends_with('\r')) changed += '\r';
    changed += letter;
  }
  return changed;
}

std::vector<Hunk> diff_lines(MaskedText before, MaskedText after) {
  const Lines after_lines = bare_lines(after.text);
  const std::vector<Row> rows = rows_of(match_lines(bare_lines(before.text), after_lines), after_lines.size());
  const Lines shown_before = bare_lines(before.shown);
  const Lines shown_after = bare_lines(after.shown);
  const auto shown = [&](const Row& row) {
    const Lines& lines = row.mark == '+' ? shown_after : shown_before;
    const std::size_t index = row.mark == '+' ? row.after : row.before;
    return row.mark + std::string(index < lines.size() ? lines[index] : "");
  };

  std::vector<Hunk> hunks;
  std::size_t done = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (rows[index].mark == ' ') continue;
    const std::size_t first = index - std::min(index, context_lines);
    if (hunks.empty() || first > done) {
      hunks.push_back({rows[first].before + 1, rows[first].after + 1});
      done = first;
    }
    const std::size_t end = std::min(index + context_lines + 1, rows.size());
    while (done < end) hunks.back().lines.push_back(shown(rows[done++]));
  }
  return hunks;
}

}  // namespace samovar::meta
