#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/byte_source.h"
#include "engine/value/conversion.h"

/// What is inside the gzip wrapping of a cube file, as Kettle 8.1 has it: the number of fields, their descriptions, and
/// then rows to the end. Each value is a byte that says whether it is null and, if not, its data. Numbers are
/// big-endian, and text is its size in four bytes (-1 for none) and then UTF-8.
namespace samovar::engine {

constexpr int max_cube_fields = 10'000;

std::string cube_header(const Layout& layout);
std::string cube_rows(const Batch& batch);

/// Throws UserError, with the file's name, for anything damaged or cut short. For one thread.
class CubeReader {
 public:
  /// Reads the header.
  CubeReader(std::unique_ptr<ByteSource> bytes, std::string name, const ValueOptions& options);

  const Layout& layout() const { return layout_; }
  /// No rows only at the end.
  Batch read(std::size_t most_rows);

 private:
  [[noreturn]] void fail(std::string_view cause) const;
  bool has(std::size_t size);
  /// Valid until the next call.
  std::string_view take(std::size_t size);
  template <typename Value>
  Value take();
  bool take_flag() { return take(1).front() != 0; }
  std::optional<std::string_view> take_bytes();
  std::string_view take_text();
  /// `stored_as` is set for a lazy field, whose values are text. It is null when that description itself is read.
  Field take_field(std::optional<Field>* stored_as);
  void take_value(Column& column);

  std::unique_ptr<ByteSource> bytes_;
  std::string name_;
  std::string buffer_;
  std::size_t taken_ = 0;
  Layout layout_;
  Layout stored_;
  std::vector<std::optional<Converter>> from_lazy_text_;
  std::size_t row_ = 0;  ///< Being read, from 1.
  std::size_t batch_bytes_ = 0;
};

}  // namespace samovar::engine
