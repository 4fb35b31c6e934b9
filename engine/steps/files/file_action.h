#pragma once

#include <optional>
#include <string>

#include "engine/files/input_file.h"
#include "engine/runtime/step.h"
#include "engine/steps/files/field_text.h"

namespace samovar::engine {

/// A step that does something to the file that each row names, in the rows' order, and passes on those that succeed.
class FileAction : public StreamStep {
 public:
  void run(Streams& streams) final {
    while (const auto batch = streams.read()) {
      const ColumnPtr sources = sources_(*batch);
      const ColumnPtr targets = targets_ ? (*targets_)(*batch) : nullptr;
      Selection done;
      for (std::uint32_t row = 0; row < batch->rows; ++row) {
        // No further file is touched once the run has failed or been stopped.
        streams.flush();
        try {
          act(existing_file(text_in(sources, row)),
              targets ? Location::parse(text_in(targets, row), context_.variables()) : Location{});
          done.push_back(row);
        } catch (const UserError& error) {
          streams.reject(*batch, {row, "", error.what(), std::string(error_code_)});
        }
      }
      streams.write(batch->take(done));
    }
  }

 protected:
  FileAction(std::string_view source_field, std::optional<std::string_view> target_field, std::string_view error_code,
             StepContext& context)
      : context_(context), sources_(source_field, context), error_code_(error_code) {
    if (target_field) targets_.emplace(*target_field, context);
  }

  /// Throws UserError to reject the row.
  virtual void act(const FileInfo& source, const Location& target) = 0;

  StepContext& context() const { return context_; }

 private:
  FileInfo existing_file(std::string_view name) const {
    FileInfo file = inspect(FileName::parse(name, context_.variables()), context_.session());
    if (!file.exists) throw UserError("{} does not exist", file.name.shown());
    if (file.is_folder) throw UserError("{} is a folder, not a file", file.name.shown());
    return file;
  }

  StepContext& context_;
  FieldText sources_;
  std::optional<FieldText> targets_;
  std::string_view error_code_;
};

}  // namespace samovar::engine
