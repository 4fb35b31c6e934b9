#pragma once

#include "cli/program/remote.h"

/// How a command line says what to run on the server.
namespace samovar::cli {

inline std::vector<Option> with_run_options(const std::vector<Option>& others) {
  std::vector<Option> options{
      {"env", '\0', "NAME", "The environment; by default that of the login"},
      {"level", '\0', "LEVEL", "Of the log: Error, Minimal, Basic, Detailed, Debug or Rowlevel"},
      {"time-limit", '\0', "SECONDS", "Fail the run after so long"},
      {"memory-limit", '\0', "MB", "Fail the run if it takes more"},
      {"shards", '\0', "N", "Split a transformation's input among so many workers"}};
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

/// The API's `RunRequest`, from those options and the operands `PATH[@REV] [INPUT...]`, which start at `first`.
inline Json run_request(const Arguments& arguments, std::size_t first, const Access& access) {
  const Place place(arguments.operand(first));
  std::vector<Json> parameters;
  std::vector<std::string> plain;
  for (const std::string& input : std::span(arguments.operands()).subspan(first + 1)) {
    if (const std::size_t sign = input.find('='); sign != std::string::npos) {
      parameters.push_back(Json().set_text("name", input.substr(0, sign)).set_text("value", input.substr(sign + 1)));
    } else {
      plain.push_back(input);
    }
  }
  Json request =
      Json().set_text("path", place.path.text()).set_objects("parameters", parameters).set_texts("arguments", plain);
  request.set_text("revision", place.written_revision());
  request.set_text("environment", arguments.value("env").value_or(access.environment));
  request.set_text("level", arguments.value("level").value_or("Basic"));
  if (const auto shards = arguments.count("shards")) request.set_number("shards", *shards);
  request.set_number("time_limit", arguments.count("time-limit").value_or(0));
  return request.set_number("memory_limit", arguments.count("memory-limit").value_or(0));
}

}  // namespace samovar::cli
