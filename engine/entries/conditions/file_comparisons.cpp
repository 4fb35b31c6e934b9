#include <algorithm>
#include <map>

#include "engine/jobs/file_sets.h"

namespace samovar::engine {
namespace {

bool have_same_bytes(const FileInfo& one, const FileInfo& other, const EntryContext& context) {
  const std::unique_ptr<ByteSource> left = open_input(one, context.session);
  const std::unique_ptr<ByteSource> right = open_input(other, context.session);
  std::string left_piece(std::size_t{64} << 10, '\0');
  std::string right_piece = left_piece;
  while (!left_piece.empty()) {
    context.throw_if_stopped();
    left_piece.resize(left->fill(left_piece.data(), left_piece.size()));
    right_piece.resize(right->fill(right_piece.data(), right_piece.size()));
    if (left_piece != right_piece) return false;
  }
  return true;
}

struct Pair {
  void declare(meta::Form& form) {
    form.text(first, {"filename1", "First", meta::Role::file_read});
    form.text(second, {"filename2", "Second", meta::Role::file_read});
  }

  std::pair<FileInfo, FileInfo> find(const EntryContext& context) const {
    return {existing_file(context.expand(first), context), existing_file(context.expand(second), context)};
  }

  std::string first;
  std::string second;
};

struct FileSettings : Pair {
  void declare(meta::Form& form) {
    Pair::declare(form);
    form.flag(adds_result_files, {"add_filename_result", "Add both to the result"});
  }

  bool adds_result_files = false;
};

bool compare_files(const FileSettings& settings, EntryContext& context) {
  const auto [one, other] = settings.find(context);
  const bool are_same = have_same_bytes(one, other, context);
  if (settings.adds_result_files) {
    context.add_result_file(one.name.location);
    context.add_result_file(other.name.location);
  }
  return are_same;
}

struct FolderSettings : Pair {
  enum class Compared { all, files, folders, matching };

  void declare(meta::Form& form) {
    Pair::declare(form);
    form.flag(with_subfolders, {"include_subfolders", "Include subfolders"});
    form.choice(compared, {"compareonly", "What to compare"},
                {{"all", Compared::all},
                 {"only_files", Compared::files},
                 {"only_folders", Compared::folders},
                 {"specify", Compared::matching}});
    form.text(wildcard, {"wildcard", "Wildcard"});
    form.flag(by_size, {"compare_filesize", "Compare sizes"});
    form.flag(by_content, {"compare_filecontent", "Compare contents"});
  }

  std::map<std::string, FileInfo> list(const FileInfo& folder, const EntryContext& context) const {
    const NameFilter filter(compared == Compared::matching ? context.expand(wildcard) : "");
    std::map<std::string, FileInfo> found;
    for (const FileInfo& file : contents_of(folder, with_subfolders, context)) {
      const bool is_left_out = compared == (file.is_folder ? Compared::files : Compared::folders);
      if (!is_left_out && filter(file.name.short_name())) found.emplace(path_from(folder, file), file);
    }
    return found;
  }

  bool with_subfolders = false;
  Compared compared = Compared::all;
  std::string wildcard;
  bool by_size = false;
  bool by_content = false;
};

bool compare_folders(const FolderSettings& settings, EntryContext& context) {
  const auto [one, other] = settings.find(context);
  if (one.is_folder != other.is_folder) return false;
  if (!one.is_folder) return have_same_bytes(one, other, context);
  const auto agree = [&](const auto& named, const auto& other_named) {
    const FileInfo& left = named.second;
    const FileInfo& right = other_named.second;
    if (named.first != other_named.first || left.is_folder != right.is_folder) return false;
    return left.is_folder || ((!settings.by_size || left.size == right.size) &&
                              (!settings.by_content || have_same_bytes(left, right, context)));
  };
  return std::ranges::equal(settings.list(one, context), settings.list(other, context), agree);
}

const EntryRegistration<FileSettings, compare_files> file_type({
    .id = "FILE_COMPARE",
    .label = "File compare",
    .category = "Conditions",
    .summary = "True if two files hold the same bytes. A missing file is an error.",
});
const EntryRegistration<FolderSettings, compare_folders> folder_type({
    .id = "FOLDERS_COMPARE",
    .label = "Compare folders",
    .category = "Conditions",
    .summary = "True if two folders hold the same names and, if asked, files of the same size or content.",
});

}  // namespace
}  // namespace samovar::engine
