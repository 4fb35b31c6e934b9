#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/output_file.h"
#include "engine/runtime/step_context.h"
#include "meta/recoder.h"

namespace samovar::engine {

/// The files that one copy of a step writes, one after another. None replaces an older file before `commit`.
/// Failures are UserErrors that name the file. For one thread.
class WrittenFiles {
 public:
  struct Options {
    OutputFile::Options file;
    bool adds_result_files = false;
    std::string encoding;  ///< With none, or UTF-8, bytes are written as they are.
  };

  WrittenFiles(Options options, StepContext& context) : options_(std::move(options)), context_(context) {}

  /// Ends the file before. `member` names the one member of a zip file.
  void begin(const std::string& name, const std::string& member = "");
  /// How many have been begun.
  std::size_t count() const { return files_.size(); }
  /// Takes whole characters.
  void write(std::string_view text);
  void commit();

 private:
  void flush();

  Options options_;
  StepContext& context_;
  std::vector<std::unique_ptr<OutputFile>> files_;
  std::string name_;
  std::optional<meta::Recoder> recoder_;
  std::string buffer_;
};

}  // namespace samovar::engine
