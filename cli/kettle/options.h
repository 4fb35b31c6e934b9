#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/kettle/tool.h"
#include "engine/runtime/scope.h"

namespace samovar::cli {

/// A command line of pan or kitchen, read by Kettle's rules.
class Options {
 public:
  /// Throws UserError for an option that lacks its value.
  Options(const Tool& tool, std::span<char* const> words);

  /// Empty if the option is absent.
  std::string value(std::string_view name) const;
  bool flag(std::string_view name) const;
  const engine::Inputs& inputs() const { return inputs_; }

  /// What Kettle passes over in silence, though it is likely a mistake. No value is quoted.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// One line for each option, without the values that may be passwords.
  std::string described() const;

 private:
  void add_parameter(std::string_view assignment);
  void add_argument(const Tool& tool, std::string_view word, std::string_view name);

  engine::Variables::Map values_;
  engine::Inputs inputs_;
  std::vector<std::string> warnings_;
};

std::string usage_of(const Tool& tool);

}  // namespace samovar::cli
