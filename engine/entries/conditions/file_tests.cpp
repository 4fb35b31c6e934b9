#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/files/descriptor.h"
#include "engine/jobs/file_sets.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

constexpr meta::Role is_read = meta::Role::file_read;

bool can_be_read(std::string_view setting, const EntryContext& context) {
  const FileInfo file = find_file(context.expand(setting), context);
  const Location& location = file.name.location;
  const bool found = file.exists && (location.in_repository || access(location.path.c_str(), R_OK) == 0);
  context.log.detailed("{} {}", file.name.shown(), found ? "exists" : "does not exist, or cannot be read");
  return found;
}

/// Before version 5, these entries had errors whenever they were false.
bool counts_false_as_error(const EntryContext& context) {
  return context.variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES");
}

struct FileExists {
  void declare(meta::Form& form) { form.text(file, {"filename", "File or folder", is_read}); }

  static bool run(const FileExists& settings, EntryContext& context) { return can_be_read(settings.file, context); }

  std::string file;
};

struct FilesExist {
  struct Item {
    void declare(meta::Form& form) { form.text(name, {"name", "File or folder", is_read}); }

    std::string name;
  };

  void declare(meta::Form& form) {
    form.list(items, {"fields/field", "Files and folders"});
    form.ignored({"filename", "File"});
  }

  static bool run(const FilesExist& settings, EntryContext& context) {
    const auto missing =
        std::ranges::count_if(settings.items, [&](const Item& item) { return !can_be_read(item.name, context); });
    if (counts_false_as_error(context)) context.result.errors = missing;
    return missing == 0;
  }

  std::vector<Item> items;
};

struct FolderIsEmpty {
  void declare(meta::Form& form) {
    form.text(folder, {"foldername", "Folder", is_read});
    form.flag(with_subfolders, {"include_subfolders", "Include subfolders"});
    form.flag(is_limited, {"specify_wildcard", "Only files that match count"});
    form.text(wildcard, {"wildcard", "Wildcard"});
  }

  static bool run(const FolderIsEmpty& settings, EntryContext& context) {
    const FileInfo found = existing_file(context.expand(settings.folder), context);
    if (!found.is_folder) throw UserError("{} is a file, not a folder", found.name.shown());
    const NameFilter filter(settings.is_limited ? context.expand(settings.wildcard) : "");
    const bool is_empty = matching_files(found, filter, settings.with_subfolders, context).empty();
    if (!is_empty && counts_false_as_error(context)) context.result.errors = 1;
    return is_empty;
  }

  std::string folder;
  bool with_subfolders = false;
  bool is_limited = false;
  std::string wildcard;
};

/// Either of the system's two kinds of lock, if it is held for writing.
bool is_locked(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path, "open");
  struct flock range {
    .l_type = F_RDLCK, .l_whence = SEEK_SET
  };
  if (fcntl(file.number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) return true;
  return flock(file.number(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool none_is_locked(const FileSetSettings<is_read>& settings, EntryContext& context) {
  for (const FileSet& set : settings.sets(context)) {
    const FileInfo source = find_file(set.source, context);
    for (const FileInfo& file : matching_files(source, NameFilter(set.wildcard), settings.with_subfolders, context)) {
      const Location& location = file.name.location;
      if (!location.in_repository && is_locked(location.path)) throw UserError("{} is locked", location.path);
    }
  }
  return true;
}

struct WaitForFile {
  void declare(meta::Form& form) {
    form.text(file, {"filename", "File", is_read});
    form.text(timeout, {"maximum_timeout", "Seconds to wait at most, or 0 for no limit"});
    form.text(interval, {"check_cycle_time", "Seconds between looks"});
    form.flag(is_true_on_timeout, {"success_on_timeout", "True even if the time runs out"});
    form.flag(waits_for_size, {"file_size_check", "Then wait until its size stays the same"});
    form.flag(adds_result_file, {"add_filename_result", "Add the file to the result"});
  }

  static std::chrono::seconds seconds_in(std::string_view setting, int otherwise, const EntryContext& context) {
    const int count = meta::parse_integer<int>(meta::trimmed(context.expand(setting))).value_or(0);
    return std::chrono::seconds(count > 0 ? count : otherwise);
  }

  static bool run(const WaitForFile& settings, EntryContext& context) {
    using namespace std::chrono;
    const std::string name = context.expand(settings.file);
    const milliseconds limit = seconds_in(settings.timeout, 0, context);
    const milliseconds pause = seconds_in(settings.interval, 60, context);
    const auto deadline = steady_clock::now() + limit;
    FileInfo found = find_file(name, context);
    for (; !found.exists; found = find_file(name, context)) {
      const milliseconds left = limit.count() > 0 ? ceil<milliseconds>(deadline - steady_clock::now()) : pause;
      if (left.count() <= 0) {
        context.log.basic("{} did not appear in time.", found.name.shown());
        return settings.is_true_on_timeout;
      }
      if (!context.sleep(std::min(pause, left))) return false;
    }
    for (std::int64_t size = -1; settings.waits_for_size && size != found.size; found = existing_file(name, context)) {
      size = found.size;
      if (!context.sleep(pause)) return false;
    }
    if (settings.adds_result_file && !found.is_folder) context.add_result_file(found.name.location);
    return true;
  }

  std::string file;
  std::string timeout = "0";
  std::string interval = "60";
  bool is_true_on_timeout = false;
  bool waits_for_size = false;
  bool adds_result_file = false;
};

const EntryRegistration<FileExists, FileExists::run> file_exists_type({
    .id = "FILE_EXISTS",
    .label = "File exists",
    .category = "Conditions",
    .summary = "True if a file or folder exists and can be read.",
});
const EntryRegistration<FilesExist, FilesExist::run> files_exist_type({
    .id = "FILES_EXIST",
    .label = "Checks if files exist",
    .category = "Conditions",
    .summary = "True if all the files and folders exist and can be read.",
});
const EntryRegistration<FolderIsEmpty, FolderIsEmpty::run> folder_is_empty_type({
    .id = "FOLDER_IS_EMPTY",
    .label = "Check if a folder is empty",
    .category = "Conditions",
    .summary = "True if a folder holds no file, or none that matches. A missing folder is an error.",
});
const EntryRegistration<FileSetSettings<is_read>, none_is_locked> files_locked_type({
    .id = "CHECK_FILES_LOCKED",
    .label = "Check files locked",
    .category = "Conditions",
    .summary = "True if no program holds a lock for writing on any of the files.",
});
const EntryRegistration<WaitForFile, WaitForFile::run> wait_for_file_type({
    .id = "WAIT_FOR_FILE",
    .label = "Wait for file",
    .category = "Conditions",
    .summary = "Waits until a file appears.",
});

}  // namespace
}  // namespace samovar::engine
