#include "cli/kettle/console.h"

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <tuple>

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "engine/runtime/environment.h"

namespace samovar::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A log that nobody reads any more is no reason to fail a run.
void put(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

/// With standard output in a pipe, as with `| tee`, another program's lines would land in the middle of the status.
bool has_terminal_to_itself() {
  struct stat output {};
  return isatty(STDERR_FILENO) != 0 && engine::environment("TERM") != "dumb" && fstat(STDOUT_FILENO, &output) == 0 &&
         !S_ISFIFO(output.st_mode);
}

std::size_t status_height() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return std::max((size.ws_row > 0 ? size.ws_row : 24) - 2, 3);
}

std::string grouped(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

/// Lays out one snapshot after another, with each step's speed since the one before.
class ProgressTable {
 public:
  std::vector<std::string> lines(std::vector<engine::StepProgress> steps) {
    const auto now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(taken_, now)).count();
    const std::map<Key, std::int64_t> before = std::exchange(rows_, {});
    const std::size_t height = status_height();
    if (steps.size() >= height) std::erase_if(steps, [](const auto& step) { return step.finished; });

    std::vector<std::string> table;
    std::string_view transformation;
    for (const engine::StepProgress& step : steps) {
      if (table.empty() || step.transformation != transformation) {
        transformation = step.transformation;
        table.push_back(fmt::format(layout, printable(transformation), "in", "out", "rejected", "rows/s"));
      }
      const engine::Counters& counters = step.counters;
      const std::int64_t in = std::max(counters.input, counters.read);
      const std::int64_t out = std::max(counters.output, counters.written);
      const Key key{step.transformation, step.step, step.copy};
      rows_[key] = std::max(in, out);
      std::string speed = step.finished ? "done" : "";
      if (const auto earlier = before.find(key);
          !step.finished && earlier != before.end() && earlier->second <= rows_[key]) {
        speed = grouped(static_cast<std::int64_t>(static_cast<double>(rows_[key] - earlier->second) / seconds));
      }
      table.push_back(fmt::format(layout, fmt::format("  {}.{}", printable(step.step), step.copy), grouped(in),
                                  grouped(out), grouped(counters.rejected), speed));
    }
    if (table.size() > height) {
      table[height - 1] = fmt::format("  and {} more", table.size() - height + 1);
      table.resize(height);
    }
    return table;
  }

 private:
  using Key = std::tuple<std::string, std::string, int>;
  static constexpr std::string_view layout = "{:<28.28} {:>13} {:>13} {:>9} {:>11}";

  std::map<Key, std::int64_t> rows_;
  Clock::time_point taken_;
};

}  // namespace

void Console::write(engine::LogLevel level, std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  erase_status();
  put(level == engine::LogLevel::error ? stderr : stdout, lines);
  put(stderr, status_);
}

void Console::show_status(const std::vector<std::string>& lines) {
  const std::scoped_lock lock(mutex_);
  erase_status();
  status_.clear();
  // Wrapping is off for each line, so that the number of lines to erase is known.
  for (const std::string& line : lines) status_ += fmt::format("\033[?7l{}\033[?7h\n", line);
  status_lines_ = lines.size();
  put(stderr, status_);
}

void Console::erase_status() const {
  if (status_lines_ > 0) put(stderr, fmt::format("\033[{}F\033[J", status_lines_));
}

LiveProgress::LiveProgress(Console& console, const engine::ProgressBoard& board) {
  if (!has_terminal_to_itself()) return;
  thread_ = std::jthread([&console, &board](const std::stop_token& stop) {
    ProgressTable table;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    for (auto pause = 1000ms; !alarm.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
         pause = 250ms) {
      const pid_t foreground = tcgetpgrp(STDERR_FILENO);
      const bool in_background = foreground > 0 && foreground != getpgrp();
      console.show_status(in_background ? std::vector<std::string>() : table.lines(board.snapshot()));
    }
    console.show_status({});
  });
}

}  // namespace samovar::cli
