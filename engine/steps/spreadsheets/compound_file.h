#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/byte_source.h"

namespace samovar::engine {
class OutputFile;
}

namespace samovar::engine::sheets {

/// The container of an xls file ([MS-CFB]): named streams in chains of sectors. Damage is a BadFile.
class CompoundFile {
 public:
  static constexpr std::string_view signature = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

  /// With no bytes, it has just an empty stream called Workbook.
  explicit CompoundFile(std::shared_ptr<const ByteStore> bytes);

  /// The entry of a stream at the top level.
  std::optional<std::size_t> find(std::string_view name) const;
  std::shared_ptr<const ByteStore> stream(std::size_t entry) const;

  /// Writes a copy in which one stream has other content. Macros and embedded objects are other streams, and stay.
  void write(std::size_t replaced, const ByteStore& content, OutputFile& file) const;

 private:
  void read_table(std::string_view header);

  std::shared_ptr<const ByteStore> bytes_;
  std::size_t sector_bytes_ = 0;
  std::string table_;  ///< For each sector, the next of its chain.
  std::vector<std::string> entries_;
  /// Short streams lie in small sectors within one stream, with a table of their own.
  std::shared_ptr<const ByteStore> small_sectors_;
  std::string small_table_;
};

}  // namespace samovar::engine::sheets
