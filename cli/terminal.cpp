#include "cli/terminal.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <termios.h>
#include <unistd.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

termios echoing_mode;

void restore_echo() { tcsetattr(STDIN_FILENO, TCSANOW, &echoing_mode); }

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool ends_c1_control = byte >= 0x80 && byte < 0xA0 && shown.ends_with('\xC2');
    if (ends_c1_control) shown.pop_back();
    shown += byte < ' ' || byte == 0x7f || ends_c1_control ? '?' : letter;
  }
  return shown;
}

std::string printable_with_tabs(std::string_view line) {
  std::string shown;
  for (const std::string_view cell : meta::split(line, '\t')) shown += printable(cell) + '\t';
  shown.pop_back();
  return shown;
}

std::optional<std::string> read_line() {
  std::string line;
  int letter = 0;
  while ((letter = std::getchar()) != EOF && letter != '\n') line += static_cast<char>(letter);
  if (line.ends_with('\r')) line.pop_back();
  return letter == EOF && line.empty() ? std::nullopt : std::optional(line);
}

std::optional<std::string> ask(std::string_view prompt) {
  if (isatty(STDIN_FILENO) == 0) return std::nullopt;
  fmt::print(stderr, "{}", prompt);
  return read_line();
}

std::optional<std::string> ask_secret(std::string_view prompt) {
  if (tcgetattr(STDIN_FILENO, &echoing_mode) != 0) return std::nullopt;
  const auto usual_handler = std::signal(SIGINT, [](int signal) {
    restore_echo();
    _exit(128 + signal);
  });
  termios quiet = echoing_mode;
  quiet.c_lflag = (quiet.c_lflag & ~ECHO) | ECHONL;
  tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
  std::optional<std::string> secret = ask(prompt);
  restore_echo();
  std::signal(SIGINT, usual_handler);
  return secret;
}

void finish_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw UserError("cannot write to standard output: {}", std::strerror(errno));
  }
}

}  // namespace samovar::cli
