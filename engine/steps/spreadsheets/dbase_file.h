#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/files/byte_source.h"
#include "engine/value/batch.h"
#include "engine/value/time_zone.h"
#include "meta/recoder.h"

namespace samovar::engine::sheets {

/// A table of dBase III to 5, Clipper or FoxPro, read from the start. What is wrong with it is a BadFile.
class DbaseFile {
 public:
  struct Definition {
    std::string name;
    char code = 'C';
    Type type = Type::string;
    std::size_t offset = 0;
    int length = 0;
    int decimals = 0;
  };

  DbaseFile(std::unique_ptr<ByteSource> bytes, std::string encoding);

  const std::vector<Definition>& columns() const { return columns_; }
  /// Without the file that holds them, memos are null. FoxPro's has the extension fpt, and the others' dbt.
  void use_memos(std::shared_ptr<const ByteStore> memos, bool is_foxpro);

  /// Pushes the next record that is not deleted onto the first columns of `row`. False at the end.
  bool read(BatchBuilder& row);

 private:
  void define(std::string_view descriptor, std::size_t& offset);
  void push(const Definition& column, std::string_view bytes, Column& values);
  void push_text(const Definition& column, std::string_view bytes, Column& values);
  std::string memo_at(std::uint64_t block) const;
  [[noreturn]] void refuse(const Definition& column, std::string_view bytes, std::string_view expected) const;

  std::unique_ptr<ByteSource> bytes_;
  std::string encoding_;
  meta::Recoder recoder_;
  TimeZone zone_;
  std::vector<Definition> columns_;
  std::size_t record_bytes_ = 0;
  std::size_t records_ = 0;
  std::size_t records_read_ = 0;
  std::string buffer_;
  std::size_t taken_ = 0;
  std::shared_ptr<const ByteStore> memos_;
  bool has_foxpro_memos_ = false;
  std::size_t memo_block_bytes_ = 0;
};

}  // namespace samovar::engine::sheets
