#include <algorithm>

#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"

namespace samovar::engine {
namespace {

struct Route : FileSet {
  void declare(meta::Form& form) {
    form.text(source, {"source_filefolder", "File or folder", meta::Role::file_read});
    form.text(destination, {"destination_filefolder", "Destination", meta::Role::file_written});
    form.text(wildcard, {"wildcard", "Wildcard"});
  }
};

/// Spoon marks the names with the line that they stand on, as in `EMPTY_DEST_URL-0-/data`.
struct MarkedRoute : Route {
  void declare(meta::Form& form) {
    Route::declare(form);
    form.ignored({"source_configuration_name", "Source environment"});
    form.ignored({"destination_configuration_name", "Destination environment"});
    unmark(source, "EMPTY_SOURCE_URL-");
    unmark(destination, "EMPTY_DEST_URL-");
  }

  static void unmark(std::string& name, std::string_view mark) {
    while (name.starts_with(mark)) name.erase(0, std::max(name.find('-', mark.size()) + 1, mark.size()));
  }
};

struct Transfer {
  FileInfo source;
  Location target;
  bool is_named = false;  ///< By the list or the row, and not found in a folder.
};

/// What copying and moving have in common.
struct Routing {
  void declare(meta::Form& form, std::string_view empty_folders_tag) {
    form.flag(from_rows, {"arg_from_previous", "Take source, destination and wildcard from each result row"});
    form.flag(with_subfolders, {"include_subfolders", "Include subfolders"});
    form.flag(with_empty_folders, {empty_folders_tag, "Include empty folders, if there is no wildcard"});
    form.flag(to_file, {"destination_is_a_file", "The destination is a file"});
    form.flag(creates_folder, {"create_destination_folder", "Create the destination folder"});
    form.flag(adds_result_files, {"add_result_filesname", "Add the new files to the result"});
  }

  /// The files, and then the folders from the deepest up.
  std::vector<Transfer> plan(const FileSet& set, const EntryContext& context) const {
    const FileInfo source = existing_file(set.source, context);
    const FileInfo destination = find_file(set.destination, context);
    const Location place = changeable(destination.name);
    if (source.is_folder && to_file) throw UserError("the folder {} cannot become a file", source.name.shown());
    if (!simulates || !creates_folder) require_folder(to_file ? place.parent() : place, creates_folder);
    if (!source.is_folder) {
      return {{source, to_file && !destination.is_folder ? place : path_below(place, source.name.short_name()), true}};
    }
    const bool with_folders = with_subfolders && with_empty_folders && set.wildcard.empty();
    const NameFilter filter(set.wildcard);
    std::vector<Transfer> transfers;
    for (const FileInfo& file : contents_of(source, with_subfolders, context)) {
      if (file.is_folder ? !with_folders : !filter(file.name.short_name())) continue;
      transfers.push_back({file, path_below(place, flattens ? file.name.short_name() : path_from(source, file))});
    }
    std::ranges::reverse(std::ranges::stable_partition(transfers, [](auto& each) { return !each.source.is_folder; }));
    return transfers;
  }

  template <typename Item>
  void for_each(const std::vector<Item>& routes, Tally& tally, const EntryContext& context,
                const std::function<void(const Transfer&)>& act) const {
    const RowFields fields{&FileSet::source, &FileSet::destination, &FileSet::wildcard};
    for (const FileSet& set : file_sets(routes, from_rows, fields, context)) {
      if (set.destination.empty()) {
        context.log.basic("{} is left alone, since it has no destination.", set.source);
        continue;
      }
      tally.attempt([&] {
        for (const Transfer& transfer : plan(set, context)) tally.attempt([&] { act(transfer); });
      });
    }
  }

  bool from_rows = false;
  bool with_subfolders = false;
  bool with_empty_folders = false;
  bool to_file = false;
  bool creates_folder = false;
  bool adds_result_files = false;
  bool flattens = false;
  bool simulates = false;
};

bool is_taken(const Location& place, const EntryContext& context) { return inspect({place}, context.session).exists; }

struct CopySettings : Routing {
  void declare(meta::Form& form) {
    Routing::declare(form, "copy_empty_folders");
    form.flag(overwrites, {"overwrite_files", "Replace files that exist, instead of skipping them"});
    form.flag(removes_sources, {"remove_source_files", "Delete each file that was copied"});
    form.list(routes, {"fields/field", "Files and folders"});
  }

  bool overwrites = false;
  bool removes_sources = false;
  std::vector<MarkedRoute> routes;
};

bool copy_files(const CopySettings& settings, EntryContext& context) {
  Tally tally(context);
  settings.for_each(settings.routes, tally, context, [&](const Transfer& transfer) {
    if (transfer.source.is_folder) {
      create_folder(transfer.target);
    } else if (settings.overwrites || !is_taken(transfer.target, context)) {
      copy_file(transfer.source, transfer.target, context.session, context.stop.get_token());
      context.log.detailed("Copied {} to {}", transfer.source.name.shown(), transfer.target.path);
      if (settings.adds_result_files) context.add_result_file(transfer.target);
      if (!settings.removes_sources) return;
      make_durable(transfer.target);
      remove_file(transfer.source.name);
    }
  });
  return tally.conclude();
}

enum class IfTaken { skip, overwrite, rename, fail, delete_source, divert };

struct MoveSettings : Routing {
  void declare(meta::Form& form) {
    static constexpr auto choices = std::to_array<meta::Choice<IfTaken>>({{"do_nothing", IfTaken::skip},
                                                                          {"overwrite_file", IfTaken::overwrite},
                                                                          {"unique_name", IfTaken::rename},
                                                                          {"fail", IfTaken::fail},
                                                                          {"delete_file", IfTaken::delete_source},
                                                                          {"move_file", IfTaken::divert}});
    Routing::declare(form, "move_empty_folders");
    form.flag(flattens, {"DoNotKeepFolderStructure", "Put the files of subfolders straight into the destination"});
    form.flag(simulates, {"simulate", "Change nothing"});
    stamp.declare(form, {});
    form.choice(if_taken, {"iffileexists", "If the destination file exists"}, choices);
    form.text(other_folder, {"destinationFolder", "Folder to move to instead", meta::Role::file_written});
    form.flag(creates_other_folder, {"create_move_to_folder", "Create that folder"});
    other_stamp.declare(form, {"add_moved_date", "add_moved_time", "SpecifyMoveFormat", "moved_date_time_format",
                               "AddMovedDateBeforeExtension"});
    form.choice(if_other_taken, {"ifmovedfileexists", "If the file exists there too"}, std::span(choices).first(4));
    condition.declare(form, "nr_errors_less_than");
    form.list(routes, {"fields/field", "Files and folders"});
  }

  NameStamp stamp;
  IfTaken if_taken = IfTaken::skip;
  std::string other_folder;
  bool creates_other_folder = false;
  NameStamp other_stamp;
  IfTaken if_other_taken = IfTaken::skip;
  SuccessCondition condition;
  std::vector<Route> routes;
};

class Mover {
 public:
  Mover(const MoveSettings& settings, EntryContext& context) : settings_(settings), context_(context) {
    if (settings.if_taken != IfTaken::divert) return;
    other_folder_ = context.locate(settings.other_folder);
    if (!settings.simulates) require_folder(other_folder_, settings.creates_other_folder);
  }

  /// Returns whether the source is dealt with.
  bool operator()(const Transfer& transfer) const {
    if (transfer.source.is_folder) return move_empty_folder(transfer);
    Location target = settings_.stamp.on(transfer.target);
    IfTaken choice = settings_.if_taken;
    NameStamp unique{.uses_format = true,
                     .format = "ddMMyyyy_HHmmssSSS",
                     .before_extension = settings_.other_stamp.before_extension};
    if (choice == IfTaken::divert && is_taken(target, context_)) {
      target = settings_.other_stamp.on(path_below(other_folder_, FileName{target}.short_name()));
      choice = settings_.if_other_taken;
      unique = {.uses_format = true, .format = "_ddMMyyyy_HHmmssSSS"};
    }
    if (is_taken(target, context_)) {
      // As in Kettle, to skip is to fail only for a file that was asked for by name.
      if (choice == IfTaken::fail || (choice == IfTaken::skip && transfer.is_named)) {
        throw UserError("{} was not moved, since {} exists", transfer.source.name.shown(), target.path);
      }
      if (choice == IfTaken::skip) return false;
      if (choice == IfTaken::delete_source) return delete_source(transfer.source, target);
      if (choice == IfTaken::rename) target = unique.unused(target);
    }
    if (!settings_.simulates) move_file(transfer.source, target, context_.session, context_.stop.get_token());
    context_.log.detailed("Moved {} to {}", transfer.source.name.shown(), target.path);
    if (settings_.adds_result_files) context_.add_result_file(target);
    return true;
  }

 private:
  bool delete_source(const FileInfo& source, const Location& target) const {
    if (is_same_file(source.name, target)) throw UserError("{} is its own destination", source.name.shown());
    if (!settings_.simulates) remove_file(source.name);
    return true;
  }

  /// A folder that has just been emptied has its counterpart by now, and stays.
  bool move_empty_folder(const Transfer& transfer) const {
    if (is_taken(transfer.target, context_) || !contents_of(transfer.source, false, context_).empty()) return false;
    if (settings_.simulates) return true;
    create_folder(transfer.target);
    remove_file(transfer.source.name);
    return true;
  }

  const MoveSettings& settings_;
  EntryContext& context_;
  Location other_folder_;
};

bool move_files(const MoveSettings& settings, EntryContext& context) {
  Tally tally(settings.condition, context);
  const Mover mover(settings, context);
  settings.for_each(settings.routes, tally, context, [&](const Transfer& transfer) {
    if (mover(transfer)) tally.count_success();
  });
  context.result.lines.written = tally.successes();
  return tally.conclude();
}

const EntryRegistration<CopySettings, copy_files> copy_type({
    .id = "COPY_FILES",
    .label = "Copy files",
    .category = "Files",
    .summary = "Copies files, and the matching files of folders. A copy takes its name only when it is whole.",
});
const EntryRegistration<MoveSettings, move_files> move_type({
    .id = "MOVE_FILES",
    .label = "Move files",
    .category = "Files",
    .summary = "Moves files, and the matching files of folders, and can add the date to their names.",
});

}  // namespace
}  // namespace samovar::engine
