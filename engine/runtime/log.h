#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "meta/settings.h"

namespace samovar::engine {

enum class LogLevel { nothing, error, minimal, basic, detailed, debug, row_level };

/// As `-level` and job entries spell them.
inline constexpr auto log_level_choices = std::to_array<meta::Choice<LogLevel>>({
    {"Nothing", LogLevel::nothing},
    {"Error", LogLevel::error},
    {"Minimal", LogLevel::minimal},
    {"Basic", LogLevel::basic},
    {"Detailed", LogLevel::detailed},
    {"Debug", LogLevel::debug},
    {"Rowlevel", LogLevel::row_level},
});

/// Where log lines go. Called from many threads.
class LogSink {
 public:
  virtual ~LogSink() = default;

  /// `lines` is one message, stamped and ending in a line feed.
  virtual void write(LogLevel level, std::string_view lines) = 0;
};

/// Writes Kettle's `yyyy/MM/dd HH:mm:ss - Subject - text` lines. A small value that is safe to share.
class Log {
 public:
  /// A log that drops everything.
  Log() = default;
  Log(std::string subject, LogLevel level) : subject_(std::move(subject)), level_(level) {}

  /// Copies of this log with one thing changed.
  Log about(std::string subject) const;
  Log at_level(LogLevel level) const;
  Log also_to(std::shared_ptr<LogSink> sink) const;

  LogLevel level() const { return level_; }
  bool shows(LogLevel level) const { return level <= level_ && level_ != LogLevel::nothing; }

  /// Every line of `text` gets the stamp, so that a value cannot pass for another subject's line.
  void write(LogLevel level, std::string_view text) const;

  template <typename... Arguments>
  void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    write(LogLevel::error, fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  template <typename... Arguments>
  void minimal(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    write(LogLevel::minimal, fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  template <typename... Arguments>
  void basic(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    write(LogLevel::basic, fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  template <typename... Arguments>
  void detailed(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    write(LogLevel::detailed, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

 private:
  std::vector<std::shared_ptr<LogSink>> sinks_;
  std::string subject_;
  LogLevel level_ = LogLevel::nothing;
};

}  // namespace samovar::engine
