#include <set>

#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"

namespace samovar::engine {
namespace {

struct AddSettings : FileSetSettings<meta::Role::file_read> {
  void declare(meta::Form& form) {
    FileSetSettings::declare(form);
    form.flag(clears, {"delete_all_before", "Clear the result files first"});
  }

  bool clears = false;
};

bool add(const AddSettings& settings, EntryContext& context) {
  if (settings.clears) context.result.files.clear();
  Tally tally(context);
  for (const FileSet& set : settings.sets(context)) {
    tally.attempt([&] {
      const FileInfo source = existing_file(set.source, context);
      for (const FileInfo& file : matching_files(source, NameFilter(set.wildcard), settings.with_subfolders, context)) {
        context.add_result_file(file.name.location);
      }
    });
  }
  return tally.conclude();
}

/// Which of the result's files are meant.
struct Wanted {
  void declare(meta::Form& form) {
    form.flag(is_limited, {"specify_wildcard", "Only those that match"});
    form.text(wildcard, {"wildcard", "Wildcard"});
    form.text(excluded, {"wildcardexclude", "Wildcard for those to leave"});
    form.ignored({"foldername", "Folder"});
  }

  NameFilter filter(const EntryContext& context) const {
    return is_limited ? NameFilter(context.expand(wildcard), context.expand(excluded)) : NameFilter();
  }

  bool is_limited = false;
  std::string wildcard;
  std::string excluded;
};

std::string short_name(const ResultFile& file) { return FileName::parse(file.url, Variables()).short_name(); }

bool forget(const Wanted& wanted, EntryContext& context) {
  const NameFilter filter = wanted.filter(context);
  context.result.files.remove_if([&](const ResultFile& file) { return filter(short_name(file)); });
  return true;
}

enum class Action { copy, move, remove };

struct ProcessSettings {
  void declare(meta::Form& form) {
    form.choice(action, {"action", "Action"},
                {{"copy", Action::copy}, {"move", Action::move}, {"delete", Action::remove}});
    wanted.declare(form);
    form.text(folder, {"destination_folder", "Destination folder", meta::Role::file_written});
    form.flag(creates_folder, {"CreateDestinationFolder", "Create it"});
    form.flag(overwrites, {"OverwriteFile", "Replace files that exist, instead of skipping them"});
    stamp.declare(form, {});
    form.flag(forgets_sources, {"RemovedSourceFilename", "Take the old files out of the result"});
    form.flag(adds_targets, {"AddDestinationFilename", "Add the new files to the result"});
    condition.declare(form, "nr_errors_less_than");
  }

  Action action = Action::copy;
  Wanted wanted;
  std::string folder;
  bool creates_folder = false;
  bool overwrites = false;
  NameStamp stamp;
  bool forgets_sources = false;
  bool adds_targets = false;
  SuccessCondition condition;
};

bool process(const ProcessSettings& settings, EntryContext& context) {
  const bool deletes = settings.action == Action::remove;
  const Location folder = deletes ? Location() : context.locate(settings.folder);
  if (!deletes) require_folder(folder, settings.creates_folder);
  const NameFilter filter = settings.wanted.filter(context);
  Tally tally(settings.condition, context);
  std::set<std::string> forgotten;
  std::set<std::string> made;

  const auto act = [&](const ResultFile& file) {
    const FileInfo source = find_file(file, context);
    if (!source.exists) throw UserError("{} does not exist", source.name.shown());
    if (deletes) {
      remove_file(source.name);
    } else {
      const Location target = settings.stamp.on(path_below(folder, source.name.short_name()));
      if (is_same_file(source.name, target)) return;
      if (!settings.overwrites && inspect({target}, context.session).exists) return;
      if (made.contains(target.path)) throw UserError("two result files would both become {}", target.path);
      (settings.action == Action::copy ? copy_file : move_file)(source, target, context.session,
                                                                context.stop.get_token());
      made.insert(target.path);
      if (settings.adds_targets) context.add_result_file(target);
    }
    if (deletes || settings.forgets_sources) forgotten.insert(file.url);
    tally.count_success();
  };
  for (const ResultFile& file : ResultFiles(context.result.files)) {
    if (filter(short_name(file))) tally.attempt([&] { act(file); });
  }
  context.result.files.remove_if([&](const ResultFile& file) { return forgotten.contains(file.url); });
  context.result.lines.written = tally.successes();
  return tally.conclude();
}

const EntryRegistration<AddSettings, add> add_type({
    .id = "ADD_RESULT_FILENAMES",
    .label = "Add filenames to result",
    .category = "Files",
    .summary = "Adds files, and the matching files of folders, to the result.",
});
const EntryRegistration<Wanted, forget> forget_type({
    .id = "DELETE_RESULT_FILENAMES",
    .label = "Delete filenames from result",
    .category = "Files",
    .summary = "Takes files out of the result. The files themselves stay.",
});
const EntryRegistration<ProcessSettings, process> process_type({
    .id = "COPY_MOVE_RESULT_FILENAMES",
    .label = "Process result filenames",
    .category = "Files",
    .summary = "Copies, moves or deletes the files of the result.",
});

}  // namespace
}  // namespace samovar::engine
