#include "engine/runtime/log.h"

#include <ctime>

#include "meta/text.h"

namespace samovar::engine {
namespace {

std::string local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y/%m/%d %H:%M:%S", &parts)};
}

}  // namespace

Log Log::about(std::string subject) const {
  Log log = *this;
  log.subject_ = std::move(subject);
  return log;
}

Log Log::at_level(LogLevel level) const {
  Log log = *this;
  log.level_ = level;
  return log;
}

Log Log::also_to(std::shared_ptr<LogSink> sink) const {
  Log log = *this;
  log.sinks_.push_back(std::move(sink));
  return log;
}

void Log::write(LogLevel level, std::string_view text) const {
  if (!shows(level)) return;
  const std::string stamp =
      fmt::format("{} - {} - {}", local_time(), subject_, level == LogLevel::error ? "ERROR: " : "");
  std::string lines;
  for (const std::string_view line : meta::split(text, '\n')) lines.append(stamp).append(line).append("\n");
  for (const auto& sink : sinks_) sink->write(level, lines);
}

}  // namespace samovar::engine
