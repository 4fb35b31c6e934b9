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
};

/// Whole records of a delimited file, not yet taken apart. Immutable, so any thread can do that.
struct RecordBlock {
  struct Values {
    Batch texts;                      ///< A missing value is null; an empty one is not.
    std::vector<std::int64_t> lines;  ///< Where each record starts.
  };

  /// One text column for each of `columns`, which count from 0 and must differ. Throws UserError, naming the file and
  /// line, if the text does not fit the encoding.
  Values split(std::span<const std::size_t> columns) const;
  /// All values of the first record.
  std::vector<std::string> first_record() const;

  std::shared_ptr<const DelimitedFile> file;
  std::shared_ptr<const void> buffer;
  std::string_view text;
  std::size_t records = 0;
  std::int64_t first_line = 1;
};

/// Reads a delimited file in blocks. It only looks for the ends of records, so that it can keep many cores fed.
class DelimitedReader {
 public:
  static constexpr std::size_t max_record_bytes = std::size_t{64} << 20;

  DelimitedReader(std::unique_ptr<TextSource> source, std::string name, Dialect dialect);

  /// From one to `most` records, or nothing at the end. Throws UserError, naming the file and line, for an enclosure
  /// that is never closed and for a record past the limit.
  std::optional<RecordBlock> next(std::size_t most);
  bool may_wait() const { return source_->may_wait(); }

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
