#pragma once

#include <mutex>
#include <string>

#include "engine/files/descriptor.h"
#include "engine/runtime/log.h"

namespace samovar::engine {

/// Writes each message to a file at once, so that a killed run has lost none.
class LogFile : public LogSink {
 public:
  enum class Mode { replace, append };

  /// Throws UserError.
  LogFile(const std::string& path, Mode mode);

  void write(LogLevel level, std::string_view lines) override;

  /// Throws UserError if any message could not be written.
  void require_complete() const;

 private:
  Descriptor file_;
  mutable std::mutex mutex_;
  std::string failure_;
};

}  // namespace samovar::engine
