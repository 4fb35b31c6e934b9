#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/text/byte_scanner.h"
#include "engine/value/column.h"

namespace samovar::engine {

/// How a delimited file is written.
struct Dialect {
  /// Leaves out a mark that is the same as another.
  static Dialect of(std::string separator, std::string enclosure, std::string escape = {});
  /// Each line is one value: the separator is a byte that UTF-8 never has.
  static Dialect of_lines() { return {"\xFF"}; }

  /// What a value as written stands for. New text, if any is needed, is kept by `keeper`.
  std::string_view meaning(std::string_view value, Column& keeper) const {
    const bool is_plain = escape.empty() && (value.empty() || value[0] != enclosure[0]);
    return is_plain ? value : unmarked(value, keeper);
  }
  std::string_view unmarked(std::string_view value, Column& keeper) const;

  std::string separator;  ///< Never empty.
  std::string enclosure;
  /// Takes the meaning from a separator in a bare value, and from an enclosure or itself in an enclosed one.
  std::string escape;
  /// In this many leading columns a line break is part of the value, enclosed or not.
  std::size_t columns_with_bare_breaks = 0;
  bool keeps_empty_lines = false;
  /// Whether a line of spaces is empty too, as it is where a row should have several values.
  bool blank_is_empty = false;
};

/// Cuts delimited text into records and values. Lines may end in LF, CRLF or CR, and empty ones are usually passed
/// over. An enclosure opens only at the start of a value, and a doubled one stands for itself.
class RecordScanner {
 public:
  enum class Found { record, nothing, unfinished_record, stray_enclosure };
  /// Finding only the ends of records is several times quicker.
  enum class Detail { records, values };

  /// `is_whole` says that no more text follows.
  RecordScanner(std::string_view text, bool is_whole, const Dialect& dialect, Detail detail)
      : text_(text),
        is_whole_(is_whole),
        dialect_(dialect),
        bytes_(text, {'\n', '\r', dialect.enclosure.empty() ? '\n' : dialect.enclosure[0],
                      dialect.escape.empty() ? '\n' : dialect.escape[0],
                      needs_separators(dialect, detail) ? dialect.separator[0] : '\n'}) {}

  /// Calls `on_value(column, text)` for each value of the next record, as written. With Detail::records the calls mean
  /// nothing. After anything but a record, only the getters may be used.
  template <typename OnValue>
  Found next(const OnValue& on_value) {
    std::size_t value = begin_record(position_);
    std::size_t column = 0;
    while (true) {
      const std::size_t at = bytes_.next();
      if (at == text_.size()) {
        if (at == record_ || (is_whole_ && is_empty_until(at))) return Found::nothing;
        if (!is_whole_) return Found::unfinished_record;
        on_value(column, between(value, position_ = at));
        return Found::record;
      }
      if (is_at(at, dialect_.separator)) {
        on_value(column++, between(value, at));
        value = pass(at, dialect_.separator.size());
      } else if (text_[at] == '\n' || text_[at] == '\r') {
        if (text_[at] == '\r' && at + 1 == text_.size() && !is_whole_) return Found::unfinished_record;
        const std::size_t after = pass_line_end(at);
        if (is_empty_until(at)) {
          value = begin_record(after);
        } else if (column >= dialect_.columns_with_bare_breaks) {
          on_value(column, between(value, at));
          position_ = after;
          return Found::record;
        }
      } else if (opens_enclosure(at, value)) {
        if (const Found found = pass_enclosed(at); found != Found::record) return found;
      } else {
        pass_escaped(at, dialect_.separator);
      }
    }
  }

  /// Where the last record started, whether finished or not, and how many line ends lie before it.
  std::size_t record_start() const { return record_; }
  std::int64_t lines_before_record() const { return lines_before_record_; }
  /// The same for the end of the last finished record.
  std::size_t position() const { return position_; }
  std::int64_t lines() const { return lines_; }

 private:
  static bool needs_separators(const Dialect& dialect, Detail detail) {
    return detail == Detail::values || dialect.separator.size() > 1 || dialect.columns_with_bare_breaks > 0 ||
           !dialect.escape.empty();
  }

  std::string_view between(std::size_t begin, std::size_t end) const { return {text_.data() + begin, end - begin}; }

  bool is_at(std::size_t at, const std::string& mark) const {
    return text_[at] == mark[0] && (mark.size() == 1 || between(at, text_.size()).starts_with(mark));
  }

  bool is_empty_until(std::size_t end) const {
    if (dialect_.keeps_empty_lines) return false;
    return end == record_ || (text_[record_] == ' ' && dialect_.blank_is_empty && dialect_.separator[0] != ' ' &&
                              text_.find_first_not_of(' ', record_) >= end);
  }

  std::size_t begin_record(std::size_t at) {
    lines_before_record_ = lines_;
    return record_ = at;
  }

  std::size_t pass(std::size_t at, std::size_t size) {
    if (size > 1) bytes_.skip_to(at + size);
    return at + size;
  }

  std::size_t pass_line_end(std::size_t at) {
    ++lines_;
    return pass(at, text_[at] == '\r' && at + 1 < text_.size() && text_[at + 1] == '\n' ? 2 : 1);
  }

  bool opens_enclosure(std::size_t at, std::size_t value) const {
    return !dialect_.enclosure.empty() && is_at(at, dialect_.enclosure) &&
           (at == value ||
            (dialect_.separator.size() == 1 && dialect_.escape.empty() && text_[at - 1] == dialect_.separator[0]));
  }

  /// Passes over an escape at this place, if `mark` follows it.
  bool pass_escaped(std::size_t at, const std::string& mark) {
    const std::size_t after = at + dialect_.escape.size();
    if (after == at || after >= text_.size() || !is_at(at, dialect_.escape) || !is_at(after, mark)) return false;
    bytes_.skip_to(after + mark.size());
    return true;
  }

  Found pass_enclosed(std::size_t opening) {
    const std::size_t size = dialect_.enclosure.size();
    const std::int64_t opening_line = lines_;
    pass(opening, size);
    for (std::size_t at = bytes_.next(); at < text_.size(); at = bytes_.next()) {
      if (is_at(at, dialect_.enclosure)) {
        const std::size_t after = pass(at, size);
        if (after < text_.size() && is_at(after, dialect_.enclosure)) {
          bytes_.skip_to(after + size);
          continue;
        }
        // A lone mark that pairs up with the opening mark of a later row would quietly swallow the rows between.
        const bool ends_value = after == text_.size() || text_[after] == dialect_.separator[0] ||
                                std::string_view(" \t\r\n").find(text_[after]) != std::string_view::npos;
        return ends_value || lines_ == opening_line ? Found::record : Found::stray_enclosure;
      }
      if (text_[at] == '\n' || text_[at] == '\r') {
        pass_line_end(at);
      } else if (!pass_escaped(at, dialect_.enclosure)) {
        pass_escaped(at, dialect_.escape);
      }
    }
    return Found::unfinished_record;
  }

  std::string_view text_;
  bool is_whole_;
  const Dialect& dialect_;
  ByteScanner bytes_;
  std::size_t position_ = 0;
  std::size_t record_ = 0;
  std::int64_t lines_ = 0;
  std::int64_t lines_before_record_ = 0;
};

}  // namespace samovar::engine
