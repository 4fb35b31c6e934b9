#include "cli/kettle/options.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

struct Option {
  enum class Takes {
    value,           ///< After `=` or `:`, or as the next word.
    attached_value,  ///< Never the next word.
    nothing,         ///< But `=Y` or `=N` may follow.
  };

  std::string_view name;
  Takes takes;
  std::string_view help;  ///< Empty for one that the usage does not show.
  std::string_view only_for;

  bool is_for(const Tool& tool) const { return only_for.empty() || only_for == tool.program; }
};

using enum Option::Takes;

constexpr auto known_options = std::to_array<Option>({
    {"rep", value, "Repository: a name from 'samovar login' or repositories.xml, or a server's URL"},
    {"user", value, "Repository user"},
    {"pass", value, "Repository password, plain or as encr prints it"},
    {"env", value, "Environment to run in, instead of the login's"},
    {"rev", value, "Revision or tag to run, instead of the environment's tag or the newest"},
    {"trans", value, "Name of the transformation to run", "pan"},
    {"job", value, "Name of the job to run", "kitchen"},
    {"dir", value, "Its directory in the repository"},
    {"file", value, "File to run"},
    {"param", value, "Set a parameter, as -param:NAME=VALUE"},
    {"pathmap", value, "Redirect a folder, as -pathmap:FROM=TO"},
    {"connection", value, "Replace a connection, as -connection:NAME=jdbc:URL or -connection:NAME=FILE.kdb"},
    {"encoding", value, "Encoding of the text files whose steps name none"},
    {"level", value, "Log level: Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel"},
    {"logfile", value, "Also append the log to this file"},
    {"log", value, "The same as -logfile"},
    {"listrep", nothing, "List the repositories"},
    {"listdir", nothing, "List the directories in -dir"},
    {"listtrans", nothing, "List the transformations in -dir", "pan"},
    {"listjobs", nothing, "List the jobs in -dir", "kitchen"},
    {"listparam", nothing, "List the parameters, and do not run"},
    {"exprep", attached_value, "Export all below -dir to this XML file", "pan"},
    {"export", attached_value, "Export the job and all that it calls to this zip file", "kitchen"},
    {"norep", nothing, "Do not log in to a repository"},
    {"safemode", nothing, "Check that streams which meet have the same field names", "pan"},
    {"metrics", nothing, "Log the time and memory that the run took", "pan"},
    {"version", nothing, "Show the version"},
    {"initialDir", value, "Folder from which a relative -file is taken"},
    {"help", nothing},
    {"trustuser", value},
    {"maxloglines", value},
    {"maxlogtimeout", value},
    {"jarfile", value, "", "pan"},
    {"custom", value, "", "kitchen"},
});

}  // namespace

Options::Options(const Tool& tool, std::span<char* const> words) {
  for (auto next = words.begin(); next != words.end();) {
    std::string_view word = *next++;
    if (word.empty()) continue;
    if (word == "--help" || word == "--version") word.remove_prefix(1);
    const std::size_t separator = word.find_first_of("=:");
    const bool has_prefix = word.starts_with('-') || word.starts_with('/');
    const std::string_view name = has_prefix ? word.substr(1, separator - 1) : "";
    const auto* option =
        std::ranges::find_if(known_options, [&](const Option& each) { return each.name == name && each.is_for(tool); });
    if (option == known_options.end()) {
      add_argument(tool, word, name);
      continue;
    }

    std::string_view given = "Y";
    if (separator != std::string_view::npos) {
      given = word.substr(separator + 1);
    } else if (option->takes == Option::Takes::value && next != words.end()) {
      given = *next++;
    } else if (option->takes != nothing) {
      throw UserError("Command line option not understood: -{0} needs a value, as in -{0}=VALUE", name);
    }

    if (name == "param") {
      add_parameter(given);
    } else if (name == "pathmap" || name == "connection") {
      values_[std::string(name)].append(given).append(";");
    } else if (option->takes == nothing || name == "custom" || !values_.contains(name)) {
      values_[std::string(name)] = given;
    } else {
      warnings_.push_back(fmt::format("-{} is given more than once; as in Kettle, the values are joined", name));
      values_[std::string(name)] += given;
    }
  }
}

void Options::add_parameter(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw UserError("Command line option not understood: a parameter is given as -param:NAME=VALUE");
  }
  const std::string_view name = assignment.substr(0, equals);
  if (!inputs_.parameters.emplace(name, assignment.substr(equals + 1)).second) {
    warnings_.push_back(fmt::format("the parameter {} is given more than once; the first value counts", name));
  }
}

void Options::add_argument(const Tool& tool, std::string_view word, std::string_view name) {
  inputs_.arguments.emplace_back(word);
  const std::string_view bare = name.substr(name.starts_with('-') ? 1 : 0);
  if (bare.empty() || std::isalpha(static_cast<unsigned char>(bare.front())) == 0) return;
  const auto* meant = std::ranges::find_if(known_options, [&](const Option& each) {
    return meta::equal_ignoring_ascii_case(each.name, bare) && each.is_for(tool);
  });
  const bool is_path =
      word.starts_with('/') && (word.size() == name.size() + 1 || name.find('/') != std::string_view::npos);
  if (is_path && meant == known_options.end()) return;
  warnings_.push_back(fmt::format("{}{} is not an option of {}, and is passed on as an argument{}", word.front(), name,
                                  tool.program,
                                  meant != known_options.end() ? fmt::format("; did you mean -{}?", meant->name) : ""));
}

std::string Options::value(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? found->second : "";
}

bool Options::flag(std::string_view name) const { return meta::Element{.text = value(name)}.flag_at(""); }

std::string Options::described() const {
  std::string text = "Arguments:";
  for (const auto& [name, given] : values_) {
    const bool hidden = name == "pass" || name == "custom" || name == "connection" ||
                        (name == "rep" && given.find('@') != std::string::npos);
    text += fmt::format("\n  {:<12}: {}", name, hidden ? "****" : given);
  }
  for (const auto& [name, given] : inputs_.parameters) text += fmt::format("\n  {:<12}: {}", "param", name);
  return text;
}

std::string usage_of(const Tool& tool) {
  std::string text = "Options:\n";
  for (const Option& option : known_options) {
    if (option.is_for(tool) && !option.help.empty()) text += fmt::format("  -{:<11}= {}\n", option.name, option.help);
  }
  return text;
}

}  // namespace samovar::cli
