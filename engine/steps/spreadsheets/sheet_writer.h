#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/output_file.h"
#include "engine/steps/spreadsheets/workbook.h"

namespace samovar::engine::sheets {

/// The font and alignment of cells. Codes and colours are those of xls files.
struct Look {
  std::string_view font = "Arial";
  int size = 10;
  bool bold = false;
  bool italic = false;
  int underline = 0;
  int colour = 0;  ///< In the standard palette; 0 is none.
  int background = 0;
  int alignment = 0;
  int rotation = 0;
};

/// The workbook that writing starts from: a template, or the file to add to. All empty for a new one.
struct OldWorkbook {
  std::shared_ptr<const ByteStore> bytes;
  std::string name;
  std::unique_ptr<Workbook> content;
};

struct SheetPlan {
  std::string name;
  std::optional<std::size_t> place;  ///< The old sheet that it replaces. With none it is added at the end.
  std::optional<std::size_t> model;  ///< The old sheet whose content it starts with.
  bool hides_model = false;
  bool activates = false;
  bool forgets_results = false;  ///< Of the formulas in an xlsx file, so that no program shows a stale one.
  std::optional<std::uint16_t> password_hash;  ///< Set to protect it.
  /// Set if the old rows from this one on move below the new ones, and `gap` rows further.
  std::optional<std::uint32_t> pushes_from;
  std::uint32_t gap = 0;
};

/// Makes a copy of a workbook with new cells in one sheet. All else that the workbook had is kept.
class SheetWriter {
 public:
  virtual ~SheetWriter() = default;

  /// These give a style for cells. Asking again for the same adds nothing to the workbook.
  virtual std::uint32_t style_for(const Look& look) = 0;
  virtual std::uint32_t with_format(std::uint32_t style, const std::string& format) = 0;
  virtual std::uint32_t plain_style() const = 0;
  /// The plain style, unless the column has its own.
  virtual std::uint32_t column_style(std::uint32_t column) const = 0;
  /// Nothing if the present row has no such cell.
  std::optional<std::uint32_t> cell_style(std::uint32_t column) const;

  /// Rows are written from the top down. `height` is in twentieths of a point. These throw UserError past the limits
  /// of the format.
  void begin_row(std::uint32_t number, std::uint16_t height = 0);
  void put(const Cell& cell);

  /// `widths` are in characters, by column. What can be refused is refused here, before any file is touched.
  void end_sheet(const std::map<std::uint32_t, std::size_t>& widths);
  /// Comes last. An xlsx file must have been opened as a zip file.
  virtual void write(OutputFile& file) = 0;

 protected:
  /// In the format's own encoding.
  struct StoredCell {
    std::uint32_t column = 0;
    std::uint32_t style = 0;
    std::string bytes;
    bool lends_formula = false;  ///< To other cells, which would be lost with it.
  };
  struct StoredRow {
    void put(StoredCell cell);

    std::uint32_t number = 0;
    std::string properties;
    std::uint16_t height = 0;
    std::vector<StoredCell> cells;  ///< From left to right.
  };

  SheetWriter(Format format, SheetPlan plan) : format_(format), plan_(std::move(plan)) {}

  const SheetPlan& plan() const { return plan_; }
  /// The last row and the last column that were stored.
  Address extent() const { return extent_; }

  virtual std::optional<StoredRow> next_old_row() = 0;
  virtual std::string encode(const Cell& cell) = 0;
  virtual void store(const StoredRow& row) = 0;
  /// Whether formulas, merged cells or the like name places in the sheet. All old rows have been taken by then.
  virtual bool names_places() const = 0;
  virtual void set_width(std::uint32_t column, std::size_t characters) = 0;

 private:
  void move_to(std::uint32_t number);
  void require_row(std::uint32_t number) const;
  void pass_on(const StoredRow& row);

  Format format_;
  SheetPlan plan_;
  bool has_started_ = false;
  std::optional<StoredRow> old_row_;  ///< The next.
  std::optional<StoredRow> row_;
  Address extent_;
};

/// `old` must outlive the writer.
std::unique_ptr<SheetWriter> write_xls(const OldWorkbook& old, SheetPlan plan);
std::unique_ptr<SheetWriter> write_xlsx(const OldWorkbook& old, SheetPlan plan);

}  // namespace samovar::engine::sheets
