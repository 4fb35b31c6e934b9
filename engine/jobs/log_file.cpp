#include "engine/jobs/log_file.h"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <unistd.h>

#include "meta/error.h"

namespace samovar::engine {

LogFile::LogFile(std::string path, Mode mode)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (mode == Mode::replace ? O_TRUNC : 0),
                       0666)) {
  if (descriptor_ < 0) error_ = errno;
  require_complete();
}

LogFile::~LogFile() { close(descriptor_); }

void LogFile::write(LogLevel /*level*/, std::string_view lines) {
  while (!lines.empty()) {
    const ssize_t written = ::write(descriptor_, lines.data(), lines.size());
    if (written < 0) {
      error_ = errno;
      return;
    }
    lines.remove_prefix(written);
  }
}

void LogFile::require_complete() const {
  if (error_ != 0) throw UserError("cannot write the log file {}: {}", path_, std::strerror(error_));
}

}  // namespace samovar::engine
