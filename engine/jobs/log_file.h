#pragma once

#include <atomic>
#include <string>

#include "engine/runtime/log.h"

namespace samovar::engine {

/// Writes each message to a file at once, so that a killed run has lost none.
class LogFile : public LogSink {
 public:
  enum class Mode { replace, append };

  /// Throws UserError.
  LogFile(std::string path, Mode mode);
  ~LogFile() override;
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;

  void write(LogLevel level, std::string_view lines) override;

  /// Throws UserError if any message could not be written.
  void require_complete() const;

 private:
  std::string path_;
  int descriptor_;
  std::atomic<int> error_ = 0;
};

}  // namespace samovar::engine
