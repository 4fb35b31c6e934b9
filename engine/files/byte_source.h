#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace samovar::engine {

/// Bytes that are read once, from the start. Failures are UserErrors that name the file. For one thread.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Zero only at the end.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
  /// True for a pipe or a device, where a read may wait without end.
  virtual bool may_wait() const { return false; }

  /// Less than `size` only at the end.
  std::size_t fill(char* buffer, std::size_t size);
  /// Throws UserError, with `name`, if there is more than `max_bytes`.
  std::string read_all(std::string_view name, std::size_t max_bytes);
};

/// Bytes that can be read at any place, for formats that have an index. Thread-safe.
class ByteStore {
 public:
  virtual ~ByteStore() = default;

  virtual std::uint64_t size() const = 0;
  /// Less than `size` only at the end.
  virtual std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) const = 0;
};

std::unique_ptr<ByteSource> source_of(std::string bytes);
std::shared_ptr<const ByteStore> store_of(std::string bytes);

}  // namespace samovar::engine
