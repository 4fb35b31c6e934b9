#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/byte_source.h"
#include "engine/steps/spreadsheets/cell.h"

namespace samovar::engine::sheets {

enum class Format { xls, xlsx, ods };

/// A workbook that is read row by row. What is wrong with it is a BadFile. For one thread.
class Workbook {
 public:
  /// Returns whether to go on.
  using RowHandler = std::function<bool(const SheetRow&)>;

  /// Tells the format by the content. `name` is for the messages of the file layer.
  static std::unique_ptr<Workbook> open(const std::shared_ptr<const ByteStore>& bytes, const std::string& name);
  virtual ~Workbook() = default;

  /// Gives the rows that have cells, from the top.
  virtual void read(std::size_t sheet, const RowHandler& handle) = 0;
  /// As in Excel, letter case does not count.
  std::optional<std::size_t> find(std::string_view name) const;

  Format format = Format::xls;
  std::vector<std::string> sheet_names;
  Epoch epoch;
};

std::unique_ptr<Workbook> open_xls(const std::shared_ptr<const ByteStore>& bytes);
std::unique_ptr<Workbook> open_xlsx(const std::shared_ptr<const ByteStore>& bytes, const std::string& name);
std::unique_ptr<Workbook> open_ods(const std::shared_ptr<const ByteStore>& bytes, const std::string& name);

}  // namespace samovar::engine::sheets
