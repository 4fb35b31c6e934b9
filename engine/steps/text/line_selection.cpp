#include "engine/steps/text/line_selection.h"

#include <algorithm>

#include "engine/text/base64.h"
#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

/// At a position in any case, and anywhere only as written.
bool matches(const LineSettings::Filter& filter, std::string_view line) {
  if (filter.position < 0) return line.find(filter.text) != std::string_view::npos;
  for (int skipped = 0; skipped < filter.position && !line.empty(); ++skipped) take_character(line);
  return take_prefix_in_any_case(line, filter.text);
}

}  // namespace

void LineSettings::Filter::declare(meta::Form& form) {
  form.text(text, {"filter_string", "Text"});
  form.integer(position, {"filter_position", "Position; -1 for anywhere"});
  form.flag(ends_file, {"filter_is_last_line", "Ends the file"});
  form.flag(keeps, {"filter_is_positive", "Keep only lines that match"});
}

void LineSettings::declare(meta::Form& form) {
  form.flag(has_header, {"header", "Header"});
  form.integer(header_lines, {"nr_headerlines", "Header lines"});
  form.flag(has_footer, {"footer", "Footer"});
  form.integer(footer_lines, {"nr_footerlines", "Footer lines"});
  form.flag(wraps, {"line_wrapped", "Rows are wrapped"});
  form.integer(wrap_lines, {"nr_wraps", "Further lines of each row"});
  form.flag(has_pages, {"layout_paged", "Each page has the header and footer"});
  form.integer(page_lines, {"nr_lines_per_page", "Rows on a page"});
  form.integer(document_header_lines, {"nr_lines_doc_header", "Lines before the first page"});
  form.flag(skips_empty, {"noempty", "Skip empty lines"});
  form.list(filters, {"filters/filter", "Filters"});
  form.unsupported({"filter", "A filter in the form of Kettle 2"});
}

LineSelection::LineSelection(DelimitedReader& reader, const LineSettings& settings, const StepContext& context)
    : reader_(reader),
      settings_(settings),
      header_lines_(settings.has_header ? std::max(1, settings.header_lines) : 0),
      footer_lines_(settings.has_footer ? std::max(0, settings.footer_lines) : 0) {
  for (LineSettings::Filter filter : settings.filters) {
    std::string_view text = filter.text;
    filter.text = context.expand(take_prefix(text, "Base64: ") ? from_base64(text) : filter.text);
    if (!filter.text.empty()) filters_.push_back(std::move(filter));
  }
  for (int line = 0; settings.has_pages && line < settings.document_header_lines && reader.next(1);) ++line;
  for (int line = 0; line < header_lines_;) {
    header_ = reader.next(1);
    if (!header_) break;
    if (!settings.skips_empty || !header_->records().front().text.empty()) ++line;
  }
}

std::optional<RecordBlock> LineSelection::next(std::size_t most) {
  if (filters_.empty() && footer_lines_ == 0 && !settings_.wraps && !settings_.has_pages) return reader_.next(most);

  constexpr std::size_t most_bytes = std::size_t{256} << 10;
  const auto lines = std::make_shared<std::deque<Line>>();
  RecordBlock block{reader_.file(), lines};
  for (std::size_t bytes = 0; block.size < most && bytes < most_bytes; ++block.size) {
    auto row = next_row();
    if (!row) break;
    const Line& kept = lines->emplace_back(std::move(*row));
    block.chosen.push_back({kept.text, kept.number});
    bytes += kept.text.size();
  }
  return block.size > 0 ? std::optional(std::move(block)) : std::nullopt;
}

std::optional<LineSelection::Line> LineSelection::next_row() {
  if (settings_.has_pages && rows_on_page_++ == std::max(1, settings_.page_lines)) {
    for (int line = 0; line < footer_lines_ + header_lines_ && next_line();) ++line;
    rows_on_page_ = 1;
  }
  std::optional<Line> row = next_line();
  for (int wrap = 0; row && settings_.wraps && wrap < settings_.wrap_lines; ++wrap) {
    const auto more = next_line();
    if (!more) break;
    row->text += more->text;
  }
  return row;
}

/// The footer's lines are held back, so that they are the ones left at the end.
std::optional<LineSelection::Line> LineSelection::next_line() {
  while (std::cmp_less_equal(ahead_.size(), footer_lines_)) {
    if (!read_ahead()) return std::nullopt;
  }
  Line line = std::move(ahead_.front());
  ahead_.pop_front();
  return line;
}

bool LineSelection::read_ahead() {
  constexpr std::size_t lines_at_once = 256;
  const auto block = ended_ ? std::nullopt : reader_.next(lines_at_once);
  if (!block) return false;
  for (const Record& record : block->records()) {
    if (!ended_ && passes(record.text)) ahead_.push_back({std::string(record.text), record.line});
  }
  return true;
}

bool LineSelection::passes(std::string_view line) {
  if (line.empty() && settings_.skips_empty) return false;
  bool is_wanted = std::ranges::none_of(filters_, &LineSettings::Filter::keeps);
  for (const LineSettings::Filter& filter : filters_) {
    if (!matches(filter, line)) continue;
    ended_ = !filter.keeps && filter.ends_file;
    if (!filter.keeps) return false;
    is_wanted = true;
  }
  return is_wanted;
}

}  // namespace samovar::engine
