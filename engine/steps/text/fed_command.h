#pragma once

#include <filesystem>
#include <sstream>
#include <string>

#include <fcntl.h>
#include <unistd.h>

#include "engine/files/descriptor.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/step_context.h"

namespace samovar::engine {

/// A program that reads a temporary file. It starts when that is whole, so a run that fails gives it nothing.
class FedCommand {
 public:
  /// As in Kettle, `line` is cut at spaces, and no shell reads it.
  explicit FedCommand(const std::string& line) {
    std::istringstream words(line);
    for (std::string word; words >> word;) command_.words.push_back(word);
    if (command_.words.empty()) throw UserError("no command is given");
    command_.input_file = std::filesystem::temp_directory_path() / "samovar-XXXXXX";
    Descriptor(mkostemp(command_.input_file.data(), O_CLOEXEC), "a temporary file", "create").close();
  }
  ~FedCommand() { unlink(input_file().c_str()); }
  FedCommand(const FedCommand&) = delete;
  FedCommand& operator=(const FedCommand&) = delete;

  const std::string& input_file() const { return command_.input_file; }

  /// What it prints goes to the log.
  void run(const StepContext& context) const {
    const auto log = [&](ChildStream /*stream*/, std::string_view text) {
      context.log().basic("{}", text.substr(0, text.find_last_not_of('\n') + 1));
    };
    const int status = run_child(command_, context.stop_token(), log).value_or(0);
    if (status != 0) throw UserError("the command {} ended with status {}", command_.words.front(), status);
  }

 private:
  ChildCommand command_;
};

}  // namespace samovar::engine
