#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace samovar::cli {

/// With a `?` for each control character, so that someone else's text cannot drive the terminal or fake a line.
std::string printable(std::string_view text);
std::string printable_with_tabs(std::string_view line);

/// Asks for a line. Nothing if standard input is not a terminal.
std::optional<std::string> ask(std::string_view prompt);
/// The same, without showing what is typed.
std::optional<std::string> ask_secret(std::string_view prompt);

/// The next line of standard input, without its end.
std::optional<std::string> read_line();

/// Throws UserError if anything written to standard output did not arrive.
void finish_output();

}  // namespace samovar::cli
