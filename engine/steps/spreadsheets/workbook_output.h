#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/step.h"
#include "engine/steps/output_name.h"
#include "engine/steps/spreadsheets/sheet_writer.h"
#include "engine/value/time_zone.h"

/// What the two steps that write workbooks have in common.
namespace samovar::engine::sheets {

/// Kettle's choices about streaming and temporary files are left out: rows always wait on disk.
struct OutputSettings {
  OutputNameSettings file;
  bool creates_folder = false;
  bool waits_for_rows = false;
  bool adds_result_file = true;
  int split_every = 0;
  std::string sheet_name;
  bool header = false;
  bool footer = false;
  bool sizes_columns = false;
  bool protects = false;
  std::string password;
  bool uses_template = false;
  std::string template_file;

  void declare_output(meta::Form& form);
};

class WorkbookOutput : public StreamStep {
 public:
  ~WorkbookOutput() override;

  void run(Streams& streams) override;
  void finish() override;

 protected:
  struct WrittenField {
    std::size_t column = 0;
    std::string title;
    Cell::Kind kind = Cell::Kind::text;
    Cell::Kind null_kind = Cell::Kind::blank;
  };

  /// How the writing of one file starts.
  struct Start {
    OldWorkbook old;
    SheetPlan plan;
    Address first_cell;
    bool has_header = false;
    std::uint16_t header_height = 0;
  };

  WorkbookOutput(const OutputSettings& settings, StepContext& context);

  /// The kind of cell that suits a type.
  static Cell::Kind kind_for(Type type);
  void add_field(WrittenField field);

  /// Empty if there is no such file.
  OldWorkbook open_existing(const Location& location);
  OldWorkbook open_template();
  /// The row after the last that has a cell.
  static std::uint32_t first_free_row(Workbook& book, std::size_t sheet);

  virtual Start start(const Location& location, bool has_rows) = 0;
  /// For a cell of the present row.
  virtual std::uint32_t style_of(SheetWriter& writer, std::size_t field, std::uint32_t column, bool is_title) = 0;

 private:
  struct Source;
  struct OpenFiles;

  OldWorkbook open_workbook(std::string_view name);
  void begin_file(bool has_rows);
  void end_file();
  void write_titles(std::uint16_t height);
  void write_rows(const Batch& batch);
  Cell cell_of(std::size_t field, const ColumnPtr& original, const Column& converted, std::size_t row) const;
  void put(Cell cell, std::size_t field, bool is_title);

  const OutputSettings& settings_;
  StepContext& context_;
  std::vector<Source> fields_;
  TimeZone zone_;
  std::string stamp_;
  std::shared_ptr<OpenFiles> open_files_;
  std::string being_read_;
  Location location_;
  Format format_ = Format::xls;
  Start start_;
  std::unique_ptr<SheetWriter> writer_;
  std::uint32_t next_row_ = 0;
  int rows_in_file_ = 0;
  std::map<std::uint32_t, std::size_t> widths_;
  std::vector<std::pair<std::string, std::unique_ptr<OutputFile>>> written_;
};

}  // namespace samovar::engine::sheets
