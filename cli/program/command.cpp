#include "cli/program/command.h"

#include <algorithm>

#include "meta/text.h"

namespace samovar::cli {
namespace {

std::map<std::string_view, Command>& registered() {
  static std::map<std::string_view, Command> commands;
  return commands;
}

std::string take_first(std::deque<std::string>& words) {
  std::string first = std::move(words.front());
  words.pop_front();
  return first;
}

void check_operands(const Command& command, const std::vector<std::string>& given) {
  const auto names = command.operands.empty() ? std::vector<std::string_view>() : meta::split(command.operands, ' ');
  if (given.size() < names.size() && !names[given.size()].starts_with('[')) {
    throw UsageError("{} is missing", names[given.size()]);
  }
  if (given.size() > names.size() && command.operands.find("...") == std::string_view::npos)
    throw UsageError("too many arguments");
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
  std::deque<std::string> rest(words.begin(), words.end());
  while (!rest.empty() && rest.front() != "--") {
    if (rest.front() == "--help" || rest.front() == "-h") {
      values_["help"];
      return;
    }
    if (rest.front().size() > 1 && rest.front().starts_with('-')) {
      read_option(command, rest);
    } else {
      operands_.push_back(take_first(rest));
    }
  }
  if (!rest.empty()) operands_.insert(operands_.end(), rest.begin() + 1, rest.end());
  check_operands(command, operands_);
}

void Arguments::read_option(const Command& command, std::deque<std::string>& rest) {
  const std::string word = take_first(rest);
  const bool is_long = word.starts_with("--");
  const std::string spelled = word.substr(0, is_long ? word.find('=') : 2);
  const auto option = std::ranges::find_if(command.options, [&](const Option& each) {
    return is_long ? each.name == spelled.substr(2) : each.letter == spelled[1];
  });
  if (option == command.options.end()) throw UsageError("{} is not an option of '{}'", spelled, command.name);

  std::string& value = values_[option->name];
  const std::string attached = word.substr(spelled.size());
  if (option->value.empty()) {
    if (attached.empty()) return;
    if (is_long || attached.starts_with('-')) throw UsageError("{} takes no value", spelled);
    rest.push_front("-" + attached);
  } else if (!attached.empty()) {
    value = attached.substr(is_long ? 1 : 0);
  } else if (!rest.empty()) {
    value = take_first(rest);
  } else {
    throw UsageError("{} needs its {}", spelled, option->value);
  }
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
