#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace samovar {

/// Something that the user can put right: a bad file, setting, value or command. The message says what and where.
/// Any other exception is a fault of Samovar or of the machine.
class UserError : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit UserError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace samovar
