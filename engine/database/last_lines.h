#pragma once

#include <algorithm>
#include <cctype>
#include <deque>
#include <mutex>

#include "engine/runtime/log.h"
#include "meta/text.h"

namespace samovar::engine {

/// The last lines of a log.
class LastLines final : public LogSink {
 public:
  explicit LastLines(std::int64_t limit) : limit_(limit) {}

  void write(LogLevel /*level*/, std::string_view lines) override {
    const std::scoped_lock lock(mutex_);
    for (const std::string_view line : meta::split(lines.substr(0, lines.size() - 1), '\n')) {
      std::ranges::replace(lines_.emplace_back(line), '\0', ' ');
      if (limit_ > 0 && std::ssize(lines_) > limit_) lines_.pop_front();
    }
  }

  /// Those of one subject or, given none, all. The status follows them.
  std::string text(std::string_view subject, std::string_view status) const {
    const std::string stamp = fmt::format(" - {} - ", subject);
    const std::scoped_lock lock(mutex_);
    std::string text;
    for (const std::string& line : lines_) {
      if (subject.empty() || line.find(stamp) == line.find(" - ")) text.append(line) += '\n';
    }
    text += '\n';
    for (const unsigned char letter : status) text += static_cast<char>(std::toupper(letter));
    return text += '\n';
  }

 private:
  std::int64_t limit_;
  mutable std::mutex mutex_;
  std::deque<std::string> lines_;
};

}  // namespace samovar::engine
