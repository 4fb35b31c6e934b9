#pragma once

#include <mutex>
#include <string>

#include "engine/runtime/log.h"

namespace samovar::engine {

/// Keeps the end of what is logged. It lets the text grow to twice the size before it cuts, so that cuts are rare.
class LogTail final : public LogSink {
 public:
  void write(LogLevel /*level*/, std::string_view lines) override {
    const std::scoped_lock lock(mutex_);
    append(text_, lines);
  }

  /// For when nothing is logging any more.
  void add_to(std::string& text) const { append(text, text_); }

 private:
  static void append(std::string& text, std::string_view lines) {
    constexpr std::size_t kept_bytes = std::size_t{256} << 10;
    text += lines;
    if (text.size() > 2 * kept_bytes) text.erase(0, text.find('\n', text.size() - kept_bytes) + 1);
  }

  std::mutex mutex_;
  std::string text_;
};

}  // namespace samovar::engine
