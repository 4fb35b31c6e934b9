#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>

#include "engine/entries/files/zipping.h"

namespace samovar::engine::zipping {
namespace {

namespace fs = std::filesystem;

struct Settings {
  enum class IfExists { skip, replace, rename, fail, other_size, same_size, larger, not_smaller, smaller, not_larger };

  void declare(meta::Form& form) {
    form.text(archives.source, {"zipfilename", "Zip file, or a folder of them", meta::Role::file_read});
    form.text(archives.wildcard, {"wildcardSource", "Wildcard for the zip files"});
    form.flag(from_rows, {"isfromprevious", "Take these two from each result row"});
    form.text(folder, {"targetdirectory", "Target folder", meta::Role::file_written});
    form.flag(creates_folder, {"createfolder", "Create it"});
    form.flag(has_own_folder, {"rootzip", "Unpack into a folder named after the zip file"});
    form.text(wildcard, {"wildcard", "Wildcard for the files to unpack"});
    form.text(excluded, {"wildcardexclude", "Wildcard for those to leave"});
    stamp.declare(form, stamp_tags);
    form.flag(stamps_own_time, {"addOriginalTimestamp", "Add the file's own date and time, not the present"});
    form.flag(keeps_time, {"setOriginalModificationDate", "Keep each file's time of modification"});
    form.choice(if_exists, {"iffileexists", "If a file exists"},
                {{"SKIP", IfExists::skip},
                 {"OVERWRITE", IfExists::replace},
                 {"UNIQ", IfExists::rename},
                 {"FAIL", IfExists::fail},
                 {"OVERWRITE_DIFF_SIZE", IfExists::other_size},
                 {"OVERWRITE_EQUAL_SIZE", IfExists::same_size},
                 {"OVERWRITE_ZIP_BIG", IfExists::larger},
                 {"OVERWRITE_ZIP_BIG_EQUAL", IfExists::not_smaller},
                 {"OVERWRITE_ZIP_BIG_SMALL", IfExists::smaller},
                 {"OVERWRITE_ZIP_BIG_SMALL_EQUAL", IfExists::not_larger}});
    afterwards.declare(form, "afterunzip", "create_move_to_directory");
    form.flag(adds_result_files, {"addfiletoresult", "Add the unpacked files to the result"});
    condition.declare(form, "nr_limit");
  }

  bool unpacks_over(const FileInfo& member, const FileInfo& old) const {
    switch (if_exists) {
      case IfExists::skip: return false;
      case IfExists::fail: throw UserError("{} exists already", old.name.shown());
      case IfExists::other_size: return member.size != old.size;
      case IfExists::same_size: return member.size == old.size;
      case IfExists::larger: return member.size > old.size;
      case IfExists::not_smaller: return member.size >= old.size;
      case IfExists::smaller: return member.size < old.size;
      case IfExists::not_larger: return member.size <= old.size;
      default: return true;
    }
  }

  FileSet archives;
  bool from_rows = false;
  std::string folder;
  bool creates_folder = false;
  bool has_own_folder = false;
  std::string wildcard;
  std::string excluded;
  NameStamp stamp;
  bool stamps_own_time = false;
  bool keeps_time = false;
  IfExists if_exists = IfExists::skip;
  Afterwards afterwards;
  bool adds_result_files = false;
  SuccessCondition condition;
};

/// Kettle tries these wildcards on the whole path or URL, where `sales.*` can match nothing.
bool passes(const NameFilter& filter, const std::string& whole, const std::string& short_name) {
  return (filter.includes(whole) || filter.includes(short_name)) && !filter.excludes(whole) &&
         !filter.excludes(short_name);
}

class Unpacker {
 public:
  Unpacker(const Settings& settings, EntryContext& context, Tally& tally)
      : settings_(settings),
        context_(context),
        tally_(tally),
        filter_(context.expand(settings.wildcard), context.expand(settings.excluded)),
        folder_(context.locate(settings.folder)) {
    require_folder(folder_, settings.creates_folder);
    real_folder_ = fs::canonical(folder_.path);
  }

  void unpack(const FileInfo& archive) const {
    const Location top =
        settings_.has_own_folder ? path_below(folder_, fs::path(archive.name.short_name()).stem().string()) : folder_;
    // Every name is judged before anything is written.
    std::vector<std::pair<FileInfo, Location>> wanted;
    for (const FileInfo& member : members_of(archive.name, context_)) {
      Location target = path_below(top, member.name.member);
      if (!member.is_folder) {
        if (!passes(filter_, member.name.url(), member.name.short_name())) continue;
        if (fs::path(target.path).filename().empty()) throw UserError("{} has no name", member.name.shown());
        target = settings_.stamp.on(target, settings_.stamps_own_time ? std::optional(member.modified) : std::nullopt);
      }
      require_inside(target);
      wanted.emplace_back(member, std::move(target));
    }
    bool is_whole = true;
    for (const auto& each : wanted) is_whole &= tally_.attempt([&] { extract(each.first, each.second, archive); });
    if (!is_whole) return;
    settings_.afterwards.apply(archive, context_);
    tally_.count_success();
  }

 private:
  /// No link is ever made, so only those that were there before can lead out.
  void require_inside(const Location& target) const {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(target.path, error);
    if (error) throw UserError("cannot write {}: {}", target.path, error.message());
    if (std::ranges::mismatch(real_folder_, real).in1 != real_folder_.end()) {
      throw UserError("{} leads out of {} through a link", target.path, folder_.path);
    }
  }

  void extract(const FileInfo& member, Location target, const FileInfo& archive) const {
    if (member.is_folder) {
      create_folder(target);
      return;
    }
    if (const FileInfo old = inspect({target}, context_.session); old.exists) {
      if (!settings_.unpacks_over(member, old)) return;
      if (settings_.if_exists == Settings::IfExists::rename) target = unused_name(target);
      if (is_same_file(archive.name, target)) throw UserError("{} would replace its own archive", member.name.shown());
    }
    copy_file(member, target, context_.session, context_.stop.get_token());
    if (settings_.keeps_time) {
      const std::array times{timespec{0, UTIME_OMIT}, timespec{member.modified / 1000, 0}};
      utimensat(AT_FDCWD, target.path.c_str(), times.data(), 0);
    }
    if (settings_.afterwards.fate == Afterwards::Fate::remove) make_durable(target);
    if (settings_.adds_result_files) context_.add_result_file(target);
  }

  const Settings& settings_;
  EntryContext& context_;
  Tally& tally_;
  NameFilter filter_;
  Location folder_;
  fs::path real_folder_;
};

bool run(const Settings& settings, EntryContext& context) {
  const std::vector<FileSet> sets =
      file_sets(std::vector{settings.archives}, settings.from_rows, {&FileSet::source, &FileSet::wildcard}, context);
  if (sets.empty()) throw UserError("no zip file is named");
  Tally tally(settings.condition, context);
  const Unpacker unpacker(settings, context, tally);
  settings.afterwards.prepare(context);
  if (!settings.from_rows) existing_file(sets.front().source, context);
  for (const FileSet& set : sets) {
    tally.attempt([&] {
      const FileInfo source = existing_file(set.source, context);
      const NameFilter filter(source.is_folder ? set.wildcard : "");
      for (const FileInfo& archive : matching_files(source, NameFilter(), false, context)) {
        if (!passes(filter, archive.name.location.path, archive.name.short_name())) continue;
        tally.attempt([&] { unpacker.unpack(archive); });
      }
    });
  }
  context.result.lines.written = tally.successes();
  return tally.conclude();
}

const EntryRegistration<Settings, run> registration({
    .id = "UNZIP",
    .label = "Unzip file",
    .category = "Files",
    .summary = "Unpacks zip files. One with a name that leads out of the target folder is refused as a whole.",
});

}  // namespace
}  // namespace samovar::engine::zipping
