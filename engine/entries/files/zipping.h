#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"

/// What Zip file and Unzip file have in common.
namespace samovar::engine::zipping {

constexpr NameStamp::Tags stamp_tags{.date = "adddate", .time = "addtime", .before_extension = ""};

inline Location unused_name(const Location& file) {
  return NameStamp{.uses_format = true, .format = "_yyyyMMdd_HHmmssSSS", .before_extension = true}.unused(file);
}

inline std::vector<FileInfo> members_of(const FileName& archive, const EntryContext& context) {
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

}  // namespace samovar::engine::zipping
