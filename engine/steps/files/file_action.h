#pragma once

#include <optional>
#include <string>

#include "engine/files/input_file.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/row_action.h"

namespace samovar::engine {

/// A step that does something to the file that each row names, in the rows' order, and passes on those that succeed.
class FileAction : public RowAction {
 protected:
  FileAction(std::string_view source_field, std::optional<std::string_view> target_field, std::string_view error_code,
             StepContext& context)
      : RowAction(std::string(error_code)), context_(context), sources_(source_field, context) {
    if (target_field) targets_.emplace(*target_field, context);
  }

  /// Throws UserError to reject the row.
  virtual void act_on(const FileInfo& source, const Location& target) = 0;

  StepContext& context() const { return context_; }

 private:
  void act(Batch& row) final {
    const FileInfo source = existing_file(text_in(sources_(row), 0));
    act_on(source, targets_ ? Location::parse(text_in((*targets_)(row), 0), context_.variables()) : Location{});
  }

  FileInfo existing_file(std::string_view name) const {
    FileInfo file = inspect(FileName::parse(name, context_.variables()), context_.session());
    if (!file.exists) throw UserError("{} does not exist", file.name.shown());
    if (file.is_folder) throw UserError("{} is a folder, not a file", file.name.shown());
    return file;
  }

  StepContext& context_;
  FieldText sources_;
  std::optional<FieldText> targets_;
};

}  // namespace samovar::engine
