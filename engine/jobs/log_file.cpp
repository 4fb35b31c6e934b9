#include "engine/jobs/log_file.h"

#include <fcntl.h>

#include "meta/error.h"

namespace samovar::engine {

LogFile::LogFile(const std::string& path, Mode mode) {
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (mode == Mode::replace ? O_TRUNC : 0);
  const std::string name = "the log file " + path;
  file_ = Descriptor(open(path.c_str(), flags, 0666), name, "write");
}

void LogFile::write(LogLevel /*level*/, std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  try {
    file_.write(lines);
  } catch (const UserError& error) {
    failure_ = error.what();
  }
}

void LogFile::require_complete() const {
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) throw UserError("{}", failure_);
}

}  // namespace samovar::engine
