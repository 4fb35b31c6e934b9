#include <algorithm>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <sys/stat.h>

#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

namespace fs = std::filesystem;

constexpr NameStamp::Tags stamp_tags{.date = "adddate", .time = "addtime", .before_extension = ""};

Location unused_name(const Location& file) {
  return NameStamp{.uses_format = true, .format = "_yyyyMMdd_HHmmssSSS", .before_extension = true}.unused(file);
}

std::vector<FileInfo> members_of(const FileName& archive, const EntryContext& context) {
  if (archive.wrapping != FileName::Wrapping::none) return list_zip(archive, context.session);
  return list_folder({archive.location, FileName::Wrapping::zip}, true, context.session);
}

/// What becomes of the files that were packed, or of the archive that was unpacked.
struct Afterwards {
  enum class Fate { keep, remove, move };

  void declare(meta::Form& form, std::string_view fate_tag, std::string_view create_tag) {
    form.choice(fate, {fate_tag, "Afterwards: keep (0), delete (1) or move (2) the source"},
                {{"0", Fate::keep}, {"1", Fate::remove}, {"2", Fate::move}, {"-1", Fate::keep}});
    form.text(folder, {"movetodirectory", "Folder to move it to", meta::Role::file_written});
    form.flag(creates_folder, {create_tag, "Create that folder"});
  }

  void prepare(const EntryContext& context) const {
    if (fate == Fate::move) require_folder(context.locate(folder), creates_folder);
  }

  void apply(const FileInfo& source, const EntryContext& context) const {
    if (fate == Fate::remove) remove_file(source.name);
    if (fate != Fate::move) return;
    const Location target = path_below(context.locate(folder), source.name.short_name());
    if (!is_same_file(source.name, target)) move_file(source, target, context.session, context.stop.get_token());
  }

  Fate fate = Fate::keep;
  std::string folder;
  bool creates_folder = false;
};

struct ZipSettings {
  enum class IfExists { rename, append, skip, fail, replace };

  void declare(meta::Form& form) {
    form.text(files.source, {"sourcedirectory", "File or folder", meta::Role::file_read});
    form.text(files.wildcard, {"wildcard", "Wildcard"});
    form.text(files.excluded, {"wildcardexclude", "Wildcard for those to leave"});
    form.flag(with_subfolders, {"include_subfolders", "Include subfolders"});
    form.text(files.destination, {"zipfilename", "Zip file", meta::Role::file_written});
    form.flag(from_rows, {"isfromprevious", "Take the source, both wildcards and the zip file from each result row"});
    form.text(depth, {"stored_source_path_depth", "Parts of a row's file name to keep, or 0 for all"});
    form.flag(creates_folder, {"createparentfolder", "Create the zip file's folder"});
    stamp.declare(form, stamp_tags);
    form.choice(level, {"compressionrate", "Compression: none (0), usual (1), best (2) or fastest (3)"},
                {{"0", 0}, {"1", 6}, {"2", 9}, {"3", 1}, {"-1", 6}});
    form.choice(if_exists, {"ifzipfileexists", "If it exists: make another (0), append (1), skip (2) or fail (3)"},
                {{"0", IfExists::rename},
                 {"1", IfExists::append},
                 {"2", IfExists::skip},
                 {"3", IfExists::fail},
                 {"-1", IfExists::replace}});
    afterwards.declare(form, "afterzip", "createMoveToDirectory");
    form.flag(adds_result_file, {"addfiletoresult", "Add the zip file to the result"});
  }

  FileSet files;
  bool with_subfolders = false;
  bool from_rows = false;
  std::string depth = "1";
  bool creates_folder = false;  ///< Kettle creates it either way.
  NameStamp stamp;
  int level = 6;
  IfExists if_exists = IfExists::replace;
  Afterwards afterwards;
  bool adds_result_file = false;
};

class Packer {
 public:
  Packer(const ZipSettings& settings, EntryContext& context) : settings_(settings), context_(context) {}

  /// All the sets have the same destination.
  void pack(std::span<const FileSet> sets) const {
    using IfExists = ZipSettings::IfExists;
    Location archive = Location::parse(sets.front().destination, context_.variables());
    if (!settings_.from_rows) archive = settings_.stamp.on(archive);
    const bool exists = inspect({archive}, context_.session).exists;
    if (exists && settings_.if_exists == IfExists::fail) throw UserError("{} exists already", archive.path);
    if (exists && settings_.if_exists == IfExists::skip) {
      existing_file(sets.front().source, context_);
      context_.log.basic("Nothing is packed, since {} exists.", archive.path);
    } else {
      std::vector<Member> members;
      if (exists && settings_.if_exists == IfExists::append) {
        for (const FileInfo& old : members_of({archive}, context_)) members.push_back({old, old.name.member, true});
      }
      for (const FileSet& set : sets) choose(set, archive, members);
      if (exists && settings_.if_exists == IfExists::rename) archive = unused_name(archive);
      write(archive, members);
    }
    if (settings_.adds_result_file) context_.add_result_file(archive);
  }

 private:
  struct Member {
    FileInfo file;
    std::string name;
    bool is_old = false;
  };

  void choose(const FileSet& set, const Location& archive, std::vector<Member>& members) const {
    const FileInfo source = existing_file(set.source, context_);
    const NameFilter filter(set.wildcard, set.excluded);
    const std::vector<FileInfo> files = matching_files(source, filter, settings_.with_subfolders, context_);
    // As in Kettle, files that do not match give an empty archive, but not when subfolders are included.
    if (files.empty() && (settings_.with_subfolders || matching_files(source, NameFilter(), false, context_).empty())) {
      throw UserError("{} holds no file to pack", source.name.shown());
    }
    for (const FileInfo& file : files) {
      if (is_same_file(file.name, archive)) continue;
      if (source.is_folder && settings_.with_subfolders && filter.excludes(file.name.location.path)) continue;
      members.push_back({file, source.is_folder ? path_from(source, file) : stored_name(file)});
    }
  }

  std::string stored_name(const FileInfo& file) const {
    const int depth = meta::parse_integer<int>(meta::trimmed(context_.expand(settings_.depth))).value_or(1);
    if (!settings_.from_rows || depth == 1) return file.name.short_name();
    const std::string& path = file.name.location.path;
    std::size_t slash = depth > 0 ? path.size() : 0;
    for (int part = 0; part < depth && slash > 0; ++part) slash = path.rfind('/', slash - 1);
    return path.substr(slash + 1);
  }

  void write(const Location& archive, const std::vector<Member>& members) const {
    std::set<std::string_view> names;
    for (const Member& member : members) {
      if (!names.insert(member.name).second) throw UserError("{} would hold '{}' twice", archive.path, member.name);
    }
    const auto zip = replacement_for(
        archive, {.create_folder = true, .compression = Compression::zip, .zip_level = settings_.level});
    for (const auto& [file, name, is_old] : members) {
      constexpr std::int64_t surely_small = std::int64_t{2} << 30;
      zip->begin_member(file.is_folder ? name + "/" : name, file.size > surely_small, file.modified);
      if (file.is_folder) continue;
      read_in_pieces(file, context_.session, context_.stop.get_token(), [&](auto piece) { zip->write(piece); });
    }
    zip->commit();
    if (settings_.afterwards.fate != Afterwards::Fate::keep) make_durable(archive);
    for (const Member& member : members) {
      if (!member.is_old) settings_.afterwards.apply(member.file, context_);
    }
  }

  const ZipSettings& settings_;
  EntryContext& context_;
};

bool zip_files(const ZipSettings& settings, EntryContext& context) {
  settings.afterwards.prepare(context);
  const std::vector<FileSet> sets =
      file_sets(std::vector{settings.files}, settings.from_rows,
                {&FileSet::source, &FileSet::wildcard, &FileSet::excluded, &FileSet::destination}, context);
  if (sets.empty() && !settings.from_rows) throw UserError("no file or folder is named to pack");
  for (auto first = sets.begin(), end = first; first != sets.end(); first = end) {
    // Rows that add to one archive do so in one go, since each addition writes all of it anew.
    const bool appends = settings.if_exists == ZipSettings::IfExists::append;
    end = std::find_if(first + 1, sets.end(),
                       [&](const FileSet& next) { return !appends || next.destination != first->destination; });
    context.throw_if_stopped();
    Packer(settings, context).pack({first, end});
  }
  return true;
}

struct UnzipSettings {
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
  Unpacker(const UnzipSettings& settings, EntryContext& context, Tally& tally)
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
      if (settings_.if_exists == UnzipSettings::IfExists::rename) target = unused_name(target);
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

  const UnzipSettings& settings_;
  EntryContext& context_;
  Tally& tally_;
  NameFilter filter_;
  Location folder_;
  fs::path real_folder_;
};

bool unzip_files(const UnzipSettings& settings, EntryContext& context) {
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

const EntryRegistration<ZipSettings, zip_files> zip_type({
    .id = "ZIP_FILE",
    .label = "Zip file",
    .category = "Files",
    .summary = "Packs a file, or the matching files of a folder. Sources are deleted or moved only when the zip file "
               "is whole and on disk.",
});
const EntryRegistration<UnzipSettings, unzip_files> unzip_type({
    .id = "UNZIP",
    .label = "Unzip file",
    .category = "Files",
    .summary = "Unpacks zip files. One with a name that leads out of the target folder is refused as a whole.",
});

}  // namespace
}  // namespace samovar::engine
