#pragma once

#include <cstddef>
#include <memory>

#include "engine/runtime/location.h"

namespace samovar::engine {

class Session;

/// Bytes that are read once, from the start. Failures are UserErrors that name the file. For one thread.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Zero only at the end.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
  /// True for a pipe or a device, where a read may wait without end.
  virtual bool may_wait() const { return false; }
};

/// A file of this machine, or of the repository that the session reads.
std::unique_ptr<ByteSource> open_input(const Location& location, const Session& session);

}  // namespace samovar::engine
