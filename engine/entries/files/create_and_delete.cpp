#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"

namespace samovar::engine {
namespace {

constexpr meta::Role written = meta::Role::file_written;

/// False, and no error, if the entry is to fail on what it found.
bool tolerates(const FileInfo& file, bool fails, const EntryContext& context) {
  if (fails) context.log.error("{} {}", file.name.shown(), file.exists ? "exists already" : "does not exist");
  return !fails;
}

/// `${FOLDER}/` is the root if the variable is empty.
void refuse_root(const FileInfo& folder) {
  if (folder.name.location.path == "/") throw UserError("the root folder is never emptied; is a variable empty?");
}

struct CreateFile {
  void declare(meta::Form& form) {
    form.text(file, {"filename", "File", written});
    form.flag(fails_if_present, {"fail_if_file_exists", "False if it exists"});
    form.flag(adds_result_file, {"add_filename_result", "Add the file to the result"});
  }

  static bool run(const CreateFile& settings, EntryContext& context) {
    const FileInfo found = find_file(context.expand(settings.file), context);
    // Appending nothing harms no file that has appeared since.
    if (!found.exists) OutputFile(changeable(found.name), {.append = true, .create_folder = true}).commit();
    if (settings.adds_result_file) context.add_result_file(found.name.location);
    return !found.exists || tolerates(found, settings.fails_if_present, context);
  }

  std::string file;
  bool fails_if_present = false;
  bool adds_result_file = false;
};

struct CreateFolder {
  void declare(meta::Form& form) {
    form.text(folder, {"foldername", "Folder", written});
    form.flag(fails_if_present, {"fail_of_folder_exists", "False if it exists"});
  }

  static bool run(const CreateFolder& settings, EntryContext& context) {
    const FileInfo found = find_file(context.expand(settings.folder), context);
    if (found.exists) return tolerates(found, settings.fails_if_present, context);
    create_folder(changeable(found.name));
    return true;
  }

  std::string folder;
  bool fails_if_present = false;
};

struct DeleteFile {
  void declare(meta::Form& form) {
    form.text(file, {"filename", "File", written});
    form.flag(fails_if_absent, {"fail_if_file_not_exists", "False if it does not exist"});
  }

  static bool run(const DeleteFile& settings, EntryContext& context) {
    const FileInfo found = find_file(context.expand(settings.file), context);
    if (!found.exists) return tolerates(found, settings.fails_if_absent, context);
    remove_file(found.name);
    return true;
  }

  std::string file;
  bool fails_if_absent = false;
};

bool delete_files(const FileSetSettings<written>& settings, EntryContext& context) {
  Tally tally(context);
  for (const FileSet& set : settings.sets(context)) {
    tally.attempt([&] {
      const FileInfo source = find_file(set.source, context);
      refuse_root(source);
      for (const FileInfo& file : matching_files(source, NameFilter(set.wildcard), settings.with_subfolders, context)) {
        if (tally.attempt([&] { remove_file(file.name); })) context.log.detailed("Deleted {}", file.name.shown());
      }
    });
  }
  return tally.conclude();
}

struct DeleteFolders {
  struct Item : FileSet {
    void declare(meta::Form& form) { form.text(source, {"name", "Folder", written}); }
  };

  void declare(meta::Form& form) {
    form.flag(from_rows, {"arg_from_previous", "Take a folder from each result row"});
    condition.declare(form, "limit_folders");
    form.list(items, {"fields/field", "Folders"});
  }

  static bool run(const DeleteFolders& settings, EntryContext& context) {
    Tally tally(settings.condition, context);
    for (const FileSet& set : file_sets(settings.items, settings.from_rows, {&FileSet::source}, context)) {
      tally.attempt([&] {
        const FileInfo folder = find_file(set.source, context);
        if (folder.exists && !folder.is_folder) throw UserError("{} is a file, not a folder", folder.name.shown());
        refuse_root(folder);
        if (folder.exists) remove_folder(folder.name);
        tally.count_success();
      });
    }
    context.result.lines.deleted = tally.successes();
    return tally.conclude();
  }

  bool from_rows = false;
  SuccessCondition condition;
  std::vector<Item> items;
};

const EntryRegistration<CreateFile, CreateFile::run> create_file_type({
    .id = "CREATE_FILE",
    .label = "Create file",
    .category = "Files",
    .summary = "Creates an empty file, and its folder. A file that exists is left as it is.",
});
const EntryRegistration<CreateFolder, CreateFolder::run> create_folder_type({
    .id = "CREATE_FOLDER",
    .label = "Create a folder",
    .category = "Files",
    .summary = "Creates a folder, and those above it.",
});
const EntryRegistration<DeleteFile, DeleteFile::run> delete_file_type({
    .id = "DELETE_FILE",
    .label = "Delete file",
    .category = "Files",
    .summary = "Deletes a file or an empty folder.",
});
const EntryRegistration<FileSetSettings<written>, delete_files> delete_files_type({
    .id = "DELETE_FILES",
    .label = "Delete files",
    .category = "Files",
    .summary = "Deletes files, and the matching files of folders. Folders stay, and what is missing is no error.",
});
const EntryRegistration<DeleteFolders, DeleteFolders::run> delete_folders_type({
    .id = "DELETE_FOLDERS",
    .label = "Delete folders",
    .category = "Files",
    .summary = "Deletes folders with all that is in them. Links are removed, and not followed.",
});

}  // namespace
}  // namespace samovar::engine
