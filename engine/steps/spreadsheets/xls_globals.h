#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/steps/spreadsheets/biff.h"
#include "engine/steps/spreadsheets/sheet_writer.h"
#include "engine/steps/spreadsheets/spool.h"

namespace samovar::engine::sheets {

/// The records that an xls workbook has for all its sheets: their list, the styles and the texts. Additions go after
/// what is there, so the numbers by which old cells refer to things stay right.
class XlsGlobals {
 public:
  static constexpr Word plain_style = 15;

  /// Null for a new workbook.
  explicit XlsGlobals(const ByteStore* stream);

  /// Where each sheet starts in the old stream.
  std::vector<Long> sheet_offsets() const;
  bool has(Biff type) const;
  /// Names the sheet at `place`, which may be one past the last.
  void name_sheet(std::size_t place, const std::string& name);
  void hide_sheet(std::size_t place);
  void activate_sheet(std::size_t place);

  Word style_for(const Look& look);
  Word with_format(std::uint32_t style, const std::string& format);
  Long add_text(const std::string& text);

  /// Adds all to an empty stream. `offsets` say where each sheet starts in what is to follow.
  void write(const std::vector<std::uint64_t>& offsets, Spool& stream);

 private:
  std::vector<Record*> all(Biff type);
  /// Returns which of its type the record is. It is added unless there is an equal one.
  std::size_t find_or_add(const Record& record);
  void add_after_its_like(const Record& record);
  Word add_style(std::string data);
  void end_text_record();

  std::vector<Record> records_;  ///< With an empty stand-in for the texts, and without the `eof`.
  Long text_count_ = 0;
  Long text_uses_ = 0;
  std::string first_text_record_;
  Spool text_continuations_;
  std::string open_text_record_;
  std::unordered_map<std::string, Long> known_texts_;  ///< The first few short ones.
};

Record begin_of(Word kind);

}  // namespace samovar::engine::sheets
