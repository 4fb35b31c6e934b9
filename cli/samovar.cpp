#include <csignal>

#include "cli/program/command.h"
#include "cli/terminal.h"
#include "engine/runtime/version.h"

namespace samovar::cli {
namespace {

constexpr int usage_status = 2;

constexpr std::string_view closing_words = R"(
'samovar COMMAND --help' says more. A PATH is like /sales/nightly.kjb, and REV is a number or a tag.

The server is the one of the last 'samovar login', unless --repo or SAMOVAR_URL names another. Scripts may
set SAMOVAR_TOKEN, or SAMOVAR_USER and SAMOVAR_PASSWORD, instead of logging in. To run, use pan and kitchen.
)";

/// One line for each command whose name starts with `prefix`.
std::string summaries(std::string_view prefix) {
  std::string text;
  for (const auto& [name, command] : all_commands()) {
    if (name.starts_with(prefix)) text += fmt::format("  {:<15} {}\n", name, command.summary);
  }
  return text;
}

int run_command(const Command& command, std::span<char* const> words, bool wants_help) {
  try {
    if (!wants_help) {
      if (const Arguments arguments(command, words); !arguments.has("help")) return command.run(arguments);
    }
    fmt::print("{}", command.help());
    return 0;
  } catch (const UsageError& error) {
    fmt::print(stderr, "samovar: {}\n{}", error.what(), command.usage());
    return usage_status;
  }
}

int dispatch(std::span<char* const> words) {
  const auto word = [&](std::size_t at) { return std::string(at < words.size() ? words[at] : ""); };
  const auto asks_for_help = [&](std::size_t at) {
    return word(at) == "help" || word(at) == "--help" || word(at) == "-h";
  };
  if (word(0) == "--version") {
    fmt::print("samovar {}\n", engine::samovar_version());
    return 0;
  }
  const bool wants_help = asks_for_help(0);
  if (wants_help) words = words.subspan(1);
  if (words.empty()) {
    fmt::print(wants_help ? stdout : stderr, "usage: samovar COMMAND [ARGUMENTS]\n\n{}{}", summaries(""),
               closing_words);
    return wants_help ? 0 : usage_status;
  }

  const auto& commands = all_commands();
  if (const auto found = commands.find(word(0) + " " + word(1)); found != commands.end()) {
    return run_command(found->second, words.subspan(2), wants_help);
  }
  if (const auto found = commands.find(word(0)); found != commands.end()) {
    return run_command(found->second, words.subspan(1), wants_help);
  }
  const std::string family = summaries(word(0) + " ");
  if (family.empty()) {
    fmt::print(stderr, "samovar: '{}' is not a command; 'samovar --help' lists them\n",
               word(0).substr(0, word(0).find('=')));
    return usage_status;
  }
  const bool is_answer = wants_help || asks_for_help(1);
  fmt::print(is_answer ? stdout : stderr, "usage: samovar {} ACTION [ARGUMENTS]\n\n{}", word(0), family);
  return is_answer ? 0 : usage_status;
}

}  // namespace
}  // namespace samovar::cli

int main(int argc, char** argv) try {
  // A server that hangs up is reported, not died of.
  std::signal(SIGPIPE, SIG_IGN);
  const int status = samovar::cli::dispatch(std::span(argv + 1, argc - 1));
  samovar::cli::finish_output();
  return status;
} catch (const std::exception& error) {
  const bool reader_left = errno == EPIPE && std::ferror(stdout) != 0;
  if (!reader_left) std::fprintf(stderr, "samovar: %s\n", error.what());
  return 1;
}
