#include "engine/steps/spreadsheets/sheet_writer.h"

#include <algorithm>
#include <utility>

#include "engine/text/utf16.h"
#include "meta/error.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::uint32_t max_xls_rows = 65'536;
constexpr std::uint32_t max_xls_columns = 256;
constexpr std::size_t max_cell_characters = 32'767;
constexpr std::size_t widest_column = 255;

}  // namespace

void SheetWriter::StoredRow::put(StoredCell cell) {
  const auto place = std::ranges::lower_bound(cells, cell.column, {}, &StoredCell::column);
  if (place == cells.end() || place->column != cell.column) {
    cells.insert(place, std::move(cell));
  } else if (place->lends_formula) {
    throw UserError("cell {} cannot be overwritten: other cells share its formula",
                    Address{number, cell.column}.text());
  } else {
    *place = std::move(cell);
  }
}

std::optional<std::uint32_t> SheetWriter::cell_style(std::uint32_t column) const {
  const auto cell = std::ranges::lower_bound(row_->cells, column, {}, &StoredCell::column);
  return cell != row_->cells.end() && cell->column == column ? std::optional(cell->style) : std::nullopt;
}

void SheetWriter::begin_row(std::uint32_t number, std::uint16_t height) {
  require_row(number);
  move_to(number);
  if (old_row_ && old_row_->number == number && !plan_.pushes_from) {
    row_ = std::exchange(old_row_, next_old_row());
  } else {
    row_ = StoredRow{.number = number, .height = height};
  }
}

void SheetWriter::put(const Cell& cell) {
  if (const std::uint32_t most = format_ == Format::xls ? max_xls_columns : max_columns; cell.column >= most) {
    throw UserError("an {} sheet holds at most {} columns", format_ == Format::xls ? "xls" : "xlsx", most);
  }
  if (cell.text.size() > max_cell_characters && to_utf16(cell.text).size() > max_cell_characters) {
    throw UserError("a cell holds at most {} characters, and the text has {}", max_cell_characters,
                    to_utf16(cell.text).size());
  }
  row_->put({cell.column, cell.style, encode(cell)});
}

void SheetWriter::end_sheet(const std::map<std::uint32_t, std::size_t>& widths) {
  const std::uint32_t shift = plan_.pushes_from && row_ ? row_->number + 1 - *plan_.pushes_from + plan_.gap : 0;
  move_to(max_rows);
  const bool moves_rows = shift > 0 && old_row_;
  for (; old_row_; old_row_ = next_old_row()) {
    old_row_->number += shift;
    require_row(old_row_->number);
    pass_on(*old_row_);
  }
  if (moves_rows && names_places()) {
    throw UserError(
        "rows cannot be pushed down: Samovar would not adjust the workbook's formulas, names, merged cells, "
        "links, rules and drawings");
  }
  for (const auto& [column, characters] : widths) set_width(column, std::min(characters, widest_column));
}

void SheetWriter::move_to(std::uint32_t number) {
  if (!std::exchange(has_started_, true)) old_row_ = next_old_row();
  if (row_) pass_on(*row_);
  const std::uint32_t end = std::min(number, plan_.pushes_from.value_or(number));
  for (; old_row_ && old_row_->number < end; old_row_ = next_old_row()) pass_on(*old_row_);
}

void SheetWriter::require_row(std::uint32_t number) const {
  if (format_ == Format::xls && number >= max_xls_rows) {
    throw UserError("an xls sheet holds at most {} rows; split the output, or write xlsx", max_xls_rows);
  }
  if (number >= max_rows) throw UserError("an xlsx sheet holds at most {} rows; split the output", max_rows);
}

void SheetWriter::pass_on(const StoredRow& row) {
  extent_ = {row.number, std::max(extent_.column, row.cells.empty() ? 0 : row.cells.back().column)};
  store(row);
}

}  // namespace samovar::engine::sheets
