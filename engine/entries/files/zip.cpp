#include <algorithm>
#include <set>

#include "engine/entries/files/zipping.h"
#include "meta/text.h"

namespace samovar::engine::zipping {
namespace {

struct Settings {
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
  Packer(const Settings& settings, EntryContext& context) : settings_(settings), context_(context) {}

  /// All the sets have the same destination.
  void pack(std::span<const FileSet> sets) const {
    using IfExists = Settings::IfExists;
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

  const Settings& settings_;
  EntryContext& context_;
};

bool run(const Settings& settings, EntryContext& context) {
  settings.afterwards.prepare(context);
  const std::vector<FileSet> sets =
      file_sets(std::vector{settings.files}, settings.from_rows,
                {&FileSet::source, &FileSet::wildcard, &FileSet::excluded, &FileSet::destination}, context);
  if (sets.empty() && !settings.from_rows) throw UserError("no file or folder is named to pack");
  for (auto first = sets.begin(), end = first; first != sets.end(); first = end) {
    // Rows that add to one archive do so in one go, since each addition writes all of it anew.
    const bool appends = settings.if_exists == Settings::IfExists::append;
    end = std::find_if(first + 1, sets.end(),
                       [&](const FileSet& next) { return !appends || next.destination != first->destination; });
    context.throw_if_stopped();
    Packer(settings, context).pack({first, end});
  }
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "ZIP_FILE",
    .label = "Zip file",
    .category = "Files",
    .summary = "Packs a file, or the matching files of a folder. Sources are deleted or moved only when the zip file "
               "is whole and on disk.",
});

}  // namespace
}  // namespace samovar::engine::zipping
