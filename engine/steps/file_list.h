#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/input_file.h"
#include "engine/runtime/step.h"

/// What the steps that read many files have in common.
namespace samovar::engine {

/// A file or, with a mask, the files of a folder whose short names match it as a whole.
struct FilePattern {
  enum class Wanted { files, folders, both };

  /// Variables are already replaced. The matches come in the order of their paths.
  std::vector<FileInfo> find(const Variables& variables, const Session& session, Wanted wanted = Wanted::files) const;

  std::string name;
  std::string mask;
  std::string excluded_mask;
  bool with_subfolders = false;
};

/// The list under `<file>`, which Kettle saves as runs of parallel tags.
struct FileListSettings {
  template <meta::Role role>
  struct Cell {
    std::string text;

    void declare(meta::Form& form) { form.text(text, {"", "Value", role}); }
  };
  using Cells = std::vector<Cell<meta::Role::none>>;

  std::vector<Cell<meta::Role::file_read>> names;
  Cells masks;
  Cells excluded_masks;
  Cells required;
  Cells with_subfolders;

  void declare(meta::Form& form) {
    form.list(names, {"file/name", "Files or folders", meta::Code{"file_name"}});
    form.list(masks, {"file/filemask", "Regular expressions that names match", meta::Code{"file_mask"}});
    form.list(excluded_masks, {"file/exclude_filemask", "Regular expressions that names do not match",
                               meta::Code{"exclude_file_mask|excludefile_mask"}});
    form.list(required, {"file/file_required", "Required"});
    form.list(with_subfolders, {"file/include_subfolders", "Include subfolders"});
  }

  /// In the list's order. Throws UserError if a required line finds nothing, unless `forgives`.
  std::vector<FileInfo> find(const StepContext& context, FilePattern::Wanted wanted = FilePattern::Wanted::files,
                             bool forgives = false) const;
};

/// The optional fields that describe the file which a row comes from.
struct FileFieldSettings {
  std::string short_name;
  std::string extension;
  std::string folder;
  std::string size;
  std::string hidden;
  std::string modified;
  std::string url;
  std::string root_url;

  void declare(meta::Form& form);

  /// `size_type` is Integer, or String in the steps where Kettle has it so.
  void add_fields(StepContext& context, Type size_type = Type::integer) const;
  /// One row of those fields.
  Batch row_for(const FileInfo& file, Type size_type = Type::integer) const;
};

/// Adds the columns of `row` to `batch`, with its one row repeated.
void add_repeated(Batch& batch, const Batch& row);

/// The files that a step reads: those of its list, or those that a field of its input names.
class FileFeed {
 public:
  /// `row` is the input row that names the file, and has no columns if it is from the list. False ends the feed.
  using Reader = std::function<bool(const FileInfo& file, const Batch& row)>;

  FileFeed(const FileListSettings& list, StepContext& context) : list_(list), context_(context) {}

  /// For the step's constructor.
  void take_names_from(std::string_view field, Input input = {});
  /// For the step's `open`.
  void open(bool forgives_missing = false);
  void run(Streams& streams, bool adds_result_files, const Reader& read);

 private:
  const FileListSettings& list_;
  StepContext& context_;
  std::vector<FileInfo> listed_;
  Input input_;
  std::optional<std::size_t> name_column_;
};

}  // namespace samovar::engine
