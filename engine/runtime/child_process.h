#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "meta/error.h"

/// The one way to run another program.
namespace samovar::engine {

class Descriptor;

struct ChildCommand {
  /// The program, which is looked for in PATH if it has no slash, and its arguments. No shell reads them.
  std::vector<std::string> words;
  /// Set on top of this process's environment. What an environment cannot hold, such as a name with `=`, is left out.
  std::map<std::string, std::string, std::less<>> environment;
  std::string folder;  ///< Empty for the working folder.
  std::string input_file = "/dev/null";
};

enum class ChildStream { output, error };

class CannotRun : public UserError {
 public:
  using UserError::UserError;
};

/// Runs the program in a session of its own, until it has ended and its output is closed. `on_output` is
/// called on this thread, with pieces that may end anywhere. Returns the exit status, which for a signal is 128 plus
/// its number, or nothing if stopped. On a stop, all that the program started gets SIGTERM and, within two seconds,
/// SIGKILL. Throws CannotRun if it does not start; if `on_output` throws, it is killed.
std::optional<int> run_child(const ChildCommand& command, const std::stop_token& stop,
                             const std::function<void(ChildStream, std::string_view)>& on_output);

/// Starts a program in a session of its own, with only those `NAME=VALUE` in its environment, and returns its id for
/// the caller to wait for. Its standard output is dropped. Throws CannotRun.
int start_detached(std::vector<std::string> words, std::vector<std::string> environment, const Descriptor& input,
                   const Descriptor& errors);

/// What a program wrote, with U+FFFD for each byte that is not UTF-8.
std::string output_as_text(std::string_view bytes);

}  // namespace samovar::engine
