#include <filesystem>

#include "engine/files/output_file.h"
#include "engine/steps/files/file_action.h"

namespace samovar::engine {
namespace {

namespace fs = std::filesystem;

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

void require_changeable(const FileName& name) {
  if (name.location.in_repository || name.wrapping != FileName::Wrapping::none) {
    throw UserError("{} is in a repository or an archive, which a run cannot change", name.shown());
  }
}

class ProcessFiles final : public FileAction {
 public:
  ProcessFiles(const Settings& settings, StepContext& context)
      : FileAction(settings.source_field,
                   settings.operation == Operation::remove ? std::nullopt
                                                           : std::optional<std::string_view>(settings.target_field),
                   "ProcessFiles001", context),
        settings_(settings) {}

 private:
  void act(const FileInfo& source, const Location& target) override {
    if (settings_.operation != Operation::copy) require_changeable(source.name);
    try {
      if (settings_.operation != Operation::remove) {
        transfer(source, target);
      } else if (!settings_.simulates) {
        fs::remove(source.name.location.path);
      }
    } catch (const fs::filesystem_error& error) {
      throw UserError("cannot change {}: {}", error.path1().string(), error.code().message());
    }
  }

  void transfer(const FileInfo& source, const Location& target) const {
    require_changeable({target});
    const FileInfo old = inspect({target}, context().session());
    if (old.is_folder) throw UserError("{} is a folder, not a file", target.path);
    const std::string folder = target.parent().path;
    if (!settings_.creates_folder && !fs::is_directory(folder)) throw UserError("the folder {} does not exist", folder);
    if (settings_.simulates) return;

    if (old.exists && (!settings_.overwrites || is_same_file(source.name, target))) {
      context().log().detailed("Left alone, since it exists: {}", target.path);
    } else {
      fs::create_directories(folder);
      settings_.operation == Operation::copy ? copy(source, target, false) : move(source, target);
    }
    if (settings_.adds_result_files) context().add_result_file(target);
  }

  static bool is_same_file(const FileName& source, const Location& target) {
    return !source.location.in_repository && source.wrapping == FileName::Wrapping::none &&
           fs::equivalent(source.location.path, target.path);
  }

  void copy(const FileInfo& source, const Location& target, bool owner_only) const {
    const std::unique_ptr<ByteSource> bytes = open_input(source, context().session());
    OutputFile file(target, {.owner_only = owner_only});
    std::string piece(std::size_t{256} << 10, '\0');
    while (const std::size_t size = bytes->read(piece.data(), piece.size())) file.write({piece.data(), size});
    file.commit();
  }

  void move(const FileInfo& source, const Location& target) const {
    const fs::path path = source.name.location.path;
    std::error_code error;
    fs::rename(path, target.path, error);
    if (!error) return;
    if (error != std::errc::cross_device_link) {
      throw UserError("cannot move {} to {}: {}", path.string(), target.path, error.message());
    }
    copy(source, target, true);
    // Not every file system keeps these.
    fs::permissions(target.path, fs::status(path).permissions(), error);
    fs::last_write_time(target.path, fs::last_write_time(path), error);
    fs::remove(path);
  }

  const Settings& settings_;
};

const StepRegistration<ProcessFiles, Settings> registration({
    .id = "ProcessFiles",
    .label = "Process files",
    .category = "Utility",
    .summary = "Copies, moves or deletes the file that each row names.",
});

}  // namespace
}  // namespace samovar::engine
