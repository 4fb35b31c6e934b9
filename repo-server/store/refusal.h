#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/core.h>

namespace samovar::store {

/// A fault in one change of a commit, or a warning about it.
struct Problem {
  std::string path;
  std::string code;
  std::string message;
};

/// A request that is not carried out, and has changed nothing. The message is fit to show to its sender.
class Refusal : public std::runtime_error {
 public:
  enum class Reason {
    bad_request,
    unauthenticated,
    not_found,
    method_not_allowed,
    conflict,
    too_large,
    rejected,
    throttled,
  };

  template <typename... Arguments>
  Refusal(Reason why, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)), reason(why) {}

  Reason reason;
  std::vector<Problem> problems;
  std::chrono::seconds retry_after{0};
};

using Reason = Refusal::Reason;

/// Refuses text that is too long, or that not every database can hold.
void require_text(std::string_view what, std::string_view text, std::size_t max_bytes);

/// Refuses a revision that does not exist.
void require_revision(std::int64_t revision, std::int64_t head);

}  // namespace samovar::store
