#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/step_context.h"
#include "engine/steps/text/delimited_reader.h"
#include "meta/settings.h"

namespace samovar::engine {

/// Which lines of a text file are data.
struct LineSettings {
  struct Filter {
    std::string text;
    int position = -1;
    bool ends_file = false;
    bool keeps = false;

    void declare(meta::Form& form);
  };

  bool has_header = false;
  int header_lines = 1;
  bool has_footer = false;
  int footer_lines = 1;
  bool wraps = false;
  int wrap_lines = 1;
  bool has_pages = false;
  int page_lines = 1;
  int document_header_lines = 1;
  bool skips_empty = true;
  std::vector<Filter> filters;

  void declare(meta::Form& form);
};

/// Takes headers, footers and filtered lines out of a file, and joins wrapped ones. A file with no more than a header
/// goes through in whole blocks, untouched.
class LineSelection {
 public:
  /// The reader must keep empty lines if `needs_empty_lines` says so.
  LineSelection(DelimitedReader& reader, const LineSettings& settings, const StepContext& context);
  static bool needs_empty_lines(const LineSettings& settings) { return !settings.skips_empty || settings.has_pages; }

  /// The last line of the header, if there is one.
  const std::optional<RecordBlock>& header() const { return header_; }
  /// From one to `most` records, or nothing at the end.
  std::optional<RecordBlock> next(std::size_t most);

 private:
  struct Line {
    std::string text;
    std::int64_t number = 0;
  };

  std::optional<Line> next_row();
  std::optional<Line> next_line();
  bool read_ahead();
  bool passes(std::string_view line);

  DelimitedReader& reader_;
  const LineSettings& settings_;
  std::vector<LineSettings::Filter> filters_;
  int header_lines_;
  int footer_lines_;
  std::optional<RecordBlock> header_;
  std::deque<Line> ahead_;
  int rows_on_page_ = 0;
  bool ended_ = false;
};

}  // namespace samovar::engine
