#include "meta/merge/line_merge.h"

#include <algorithm>

#include "meta/diff/lines.h"

namespace samovar::meta {
namespace {

/// A text in which every line ends, and ends in LF unless the ends were mixed.
struct EvenText {
  explicit EvenText(std::string_view written)
      : is_crlf(written.find('\n') != std::string_view::npos && with_crlf(written) == written),
        is_open(!written.empty() && !written.ends_with('\n')),
        text((is_crlf ? with_lf(written) : std::string(written)) + (is_open ? "\n" : "")),
        lines(lines_of(text)) {}

  std::string_view at(Span span) const {
    if (span.begin == span.end) return {};
    return {lines[span.begin].begin(), lines[span.end - 1].end()};
  }

  bool is_crlf;
  bool is_open;  ///< Whether the last line had no end.
  std::string text;
  Lines lines;
};

bool merged_flag(bool base, bool ours, bool theirs) { return ours != base ? ours : theirs; }

}  // namespace

std::string merge_lines(std::string_view base, std::string_view ours, std::string_view theirs,
                        const std::function<bool(const LineClash&)>& takes_theirs) {
  const EvenText old(base);
  const EvenText our(ours);
  const EvenText their(theirs);
  const Matches in_ours = match_lines(old.lines, our.lines);
  const Matches in_theirs = match_lines(old.lines, their.lines);

  std::string merged;
  LineClash stretch;
  const auto take_until = [&](std::size_t base_end, std::size_t our_end, std::size_t their_end) {
    stretch = {{stretch.base.begin, base_end}, {stretch.ours.begin, our_end}, {stretch.theirs.begin, their_end}};
    const std::string_view our_text = our.at(stretch.ours);
    const std::string_view their_text = their.at(stretch.theirs);
    const bool is_news = their_text != old.at(stretch.base) && their_text != our_text;
    merged += is_news && (our_text == old.at(stretch.base) || takes_theirs(stretch)) ? their_text : our_text;
    stretch = {{base_end + 1}, {our_end + 1}, {their_end + 1}};
  };
  for (std::size_t line = 0; line < old.lines.size(); ++line) {
    if (in_ours[line] == unmatched || in_theirs[line] == unmatched) continue;
    take_until(line, in_ours[line], in_theirs[line]);
    merged += old.lines[line];
  }
  take_until(old.lines.size(), our.lines.size(), their.lines.size());

  if (!merged.empty() && merged_flag(old.is_open, our.is_open, their.is_open)) merged.pop_back();
  return merged_flag(old.is_crlf, our.is_crlf, their.is_crlf) ? with_crlf(merged) : merged;
}

}  // namespace samovar::meta
