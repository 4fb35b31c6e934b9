#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meta/error.h"

/// Everything that the file of a `samovar` command needs in order to be known, parsed for and explained.
namespace samovar::cli {

/// A command line that makes no sense. The exit status is 2, and the usage is shown.
class UsageError : public UserError {
 public:
  using UserError::UserError;
};

struct Option {
  std::string_view name;
  char letter = '\0';
  std::string_view value;  ///< What the help calls its value. Empty for a flag.
  std::string_view help;
};

inline constexpr Option json_option{"json", '\0', "", "Print one JSON object on each line"};

class Arguments;

struct Command {
  std::string_view name;  ///< One word, or two for one of a family: `user add`.
  /// As the help shows them, which also says how many there may be: `FROM TO`, `[PATH]`, `PATH...`.
  std::string_view operands;
  std::string_view summary;
  std::string_view details;
  std::vector<Option> options;
  /// Returns the exit status, or throws a UserError.
  int (*run)(const Arguments&) = nullptr;

  std::string usage() const;
  std::string help() const;
};

/// A constant of this class in a command's file makes the command known.
class CommandRegistration {
 public:
  explicit CommandRegistration(Command command);
};

const std::map<std::string_view, Command>& all_commands();

class Arguments {
 public:
  /// Options may stand anywhere, and `--` ends them. Throws UsageError.
  Arguments(const Command& command, std::span<char* const> words);

  bool has(std::string_view option) const { return values_.contains(option); }
  std::optional<std::string> value(std::string_view option) const;
  /// Throws UsageError unless the value is a whole number above zero.
  std::optional<int> count(std::string_view option) const;

  const std::vector<std::string>& operands() const { return operands_; }
  std::string operand(std::size_t index, std::string_view if_absent = "") const;

 private:
  void read_option(const Command& command, std::deque<std::string>& rest);

  std::map<std::string_view, std::string> values_;
  std::vector<std::string> operands_;
};

}  // namespace samovar::cli
