#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/files/text_source.h"
#include "engine/steps/text/record_scanner.h"
#include "engine/value/batch.h"

namespace samovar::engine {

/// What all blocks of a file have in common.
struct DelimitedFile {
  std::string name;
  std::string encoding;
  Dialect dialect;
  Dialect framing;  ///< How records were told apart.
};

struct Record {
  std::string_view text;  ///< Without its line end.
  std::int64_t line = 0;
};

/// Whole records of a delimited file, not yet taken apart. Immutable, so any thread can do that. The methods throw
/// UserError, naming the file and line, if the text does not fit the encoding.
struct RecordBlock {
  struct Values {
    Batch texts;                      ///< A missing value is null; an empty one is not.
    std::vector<std::int64_t> lines;  ///< Where each record starts.
  };

  /// One text column for each of `columns`, which count from 0 and must differ.
  Values split(std::span<const std::size_t> columns) const;
  std::vector<Record> records() const;
  /// All values of the first record.
  std::vector<std::string> first_record() const;
  /// Throws UserError if the first record is one value though `fields` are several, and it either holds another usual
  /// separator or `is_strict`. Also if it holds NULs, as UTF-16 does.
  void require_separator(std::size_t fields, bool is_strict) const;

  std::shared_ptr<const DelimitedFile> file;
  std::shared_ptr<const void> buffer;
  std::size_t size = 0;
  /// The records are either a stretch of the file, or chosen one by one.
  std::string_view text;
  std::int64_t first_line = 1;
  std::vector<Record> chosen;
};

/// Joins the errors of each row, and says in each which line of the file it is on.
std::vector<RowError> located(std::vector<RowError> errors, std::string_view file, std::span<const std::int64_t> lines);

/// Reads a delimited file in blocks. It only looks for the ends of records, so that it can keep many cores fed.
class DelimitedReader {
 public:
  static constexpr std::size_t max_record_bytes = std::size_t{64} << 20;

  /// With `by_lines`, every line end ends a record, and the blocks are good only for `records`.
  DelimitedReader(std::unique_ptr<TextSource> source, std::string name, const Dialect& dialect, bool by_lines = false);

  /// From one to `most` records, or nothing at the end. Throws UserError, naming the file and line, for an enclosure
  /// that is not closed and for a record past the limit.
  std::optional<RecordBlock> next(std::size_t most);
  bool may_wait() const { return source_->may_wait(); }
  const std::shared_ptr<const DelimitedFile>& file() const { return file_; }

 private:
  void read_more();

  std::unique_ptr<TextSource> source_;
  std::shared_ptr<const DelimitedFile> file_;
  std::shared_ptr<void> buffer_;
  std::string_view unread_;
  std::int64_t line_ = 1;
  bool ended_ = false;
};

}  // namespace samovar::engine
