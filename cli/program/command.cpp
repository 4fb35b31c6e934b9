#include "cli/program/command.h"

#include <algorithm>

#include "meta/text.h"

namespace samovar::cli {
namespace {

std::map<std::string_view, Command>& registered() {
  static std::map<std::string_view, Command> commands;
  return commands;
}

void check_operands(const Command& command, const std::vector<std::string>& given) {
  const auto names = command.operands.empty() ? std::vector<std::string_view>() : meta::split(command.operands, ' ');
  if (given.size() < names.size() && !names[given.size()].starts_with('[')) {
    throw UsageError("{} is missing", names[given.size()]);
  }
  if (given.size() > names.size() && !command.operands.ends_with("...")) throw UsageError("too many arguments");
  // An unset shell variable must not come to mean the root.
  if (std::ranges::any_of(given, &std::string::empty)) throw UsageError("an argument is empty");
}

}  // namespace

CommandRegistration::CommandRegistration(Command command) { registered()[command.name] = std::move(command); }

const std::map<std::string_view, Command>& all_commands() { return registered(); }

std::string Command::usage() const {
  return fmt::format("usage: samovar {}{}{}{}\n", name, options.empty() ? "" : " [OPTIONS]",
                     operands.empty() ? "" : " ", operands);
}

std::string Command::help() const {
  std::string text = fmt::format("{}\n{}.\n", usage(), summary);
  if (!details.empty()) text += fmt::format("\n{}\n", details);
  if (!options.empty()) text += "\nOptions:\n";
  for (const Option& option : options) {
    text += fmt::format("  {:<3} {:<20} {}\n", option.letter != '\0' ? fmt::format("-{},", option.letter) : "",
                        fmt::format("--{} {}", option.name, option.value), option.help);
  }
  return text;
}

Arguments::Arguments(const Command& command, std::span<char* const> words) {
  bool takes_options = true;
  for (auto next = words.begin(); next != words.end();) {
    const std::string_view word = *next++;
    if (!takes_options || word.size() < 2 || word.front() != '-') {
      operands_.emplace_back(word);
      continue;
    }
    if (word == "--") {
      takes_options = false;
      continue;
    }
    if (word == "--help" || word == "-h") {
      values_["help"];
      return;
    }
    const bool is_long = word.starts_with("--");
    const std::string_view spelled = word.substr(0, is_long ? word.find('=') : 2);
    const auto option = std::ranges::find_if(command.options, [&](const Option& each) {
      return is_long ? each.name == spelled.substr(2) : each.letter == spelled[1];
    });
    if (option == command.options.end()) throw UsageError("{} is not an option of '{}'", spelled, command.name);

    std::string& value = values_[option->name];
    const bool is_attached = word.size() > spelled.size();
    if (option->value.empty()) {
      if (is_attached) throw UsageError("{} takes no value, and each option is a word of its own", spelled);
    } else if (is_attached) {
      value = word.substr(spelled.size() + (is_long ? 1 : 0));
    } else if (next != words.end()) {
      value = *next++;
    } else {
      throw UsageError("{} needs its {}", spelled, option->value);
    }
  }
  check_operands(command, operands_);
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto found = values_.find(option);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<int> Arguments::count(std::string_view option) const {
  if (!has(option)) return std::nullopt;
  const int number = meta::parse_integer<int>(*value(option)).value_or(0);
  if (number <= 0) throw UsageError("--{} takes a whole number above zero", option);
  return number;
}

std::string Arguments::operand(std::size_t index, std::string_view if_absent) const {
  return index < operands_.size() ? operands_[index] : std::string(if_absent);
}

}  // namespace samovar::cli
