#include "engine/files/file_changes.h"
#include "engine/steps/files/file_action.h"

namespace samovar::engine {
namespace {

enum class Operation { copy, move, remove };

struct Settings {
  Operation operation = Operation::copy;
  std::string source_field;
  std::string target_field;
  bool overwrites = false;
  bool creates_folder = false;
  bool adds_result_files = false;
  bool simulates = false;

  void declare(meta::Form& form) {
    form.choice(operation, {"operation_type", "Operation"},
                {{"copy", Operation::copy}, {"move", Operation::move}, {"delete", Operation::remove}});
    form.text(source_field, {"sourcefilenamefield", "Field with the file", meta::Role::field});
    form.text(target_field, {"targetfilenamefield", "Field with its new name", meta::Role::field});
    form.flag(overwrites, {"overwritetargetfile", "Replace a target that exists, instead of doing nothing"});
    form.flag(creates_folder, {"createparentfolder", "Create the target's folder"});
    form.flag(adds_result_files, {"addresultfilenames", "Add the targets to the result"});
    form.flag(simulates, {"simulate", "Only check, and change nothing"});
  }
};

class ProcessFiles final : public FileAction {
 public:
  ProcessFiles(const Settings& settings, StepContext& context)
      : FileAction(settings.source_field,
                   settings.operation == Operation::remove ? std::nullopt
                                                           : std::optional<std::string_view>(settings.target_field),
                   "ProcessFiles001", context),
        settings_(settings) {}

 private:
  void act_on(const FileInfo& source, const Location& target) override {
    if (settings_.operation != Operation::copy) changeable(source.name);
    if (settings_.operation != Operation::remove) {
      transfer(source, changeable({target}));
    } else if (!settings_.simulates) {
      remove_file(source.name);
    }
  }

  void transfer(const FileInfo& source, const Location& target) const {
    const FileInfo old = inspect({target}, context().session());
    if (old.is_folder) throw UserError("{} is a folder, not a file", target.path);
    if (!settings_.creates_folder) require_folder(target.parent(), false);
    if (settings_.simulates) return;

    if (old.exists && (!settings_.overwrites || is_same_file(source.name, target))) {
      context().log().detailed("Left alone, since it exists: {}", target.path);
    } else {
      const auto carry = settings_.operation == Operation::copy ? copy_file : move_file;
      carry(source, target, context().session(), context().stop_token());
    }
    if (settings_.adds_result_files) context().add_result_file(target);
  }

  const Settings& settings_;
};

const StepRegistration<ProcessFiles, Settings> registration({
    .id = "ProcessFiles",
    .label = "Process files",
    .category = "Utility",
    .summary = "Copies, moves or deletes the file that each row names.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
