#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/input_file.h"
#include "engine/jobs/entry.h"
#include "engine/value/regex.h"

/// How entries find the files that they work on, and name those that they make. Failures are UserErrors.
namespace samovar::engine {

/// A file, or a folder and which of its files are meant: one line of an entry's list, or one result row.
struct FileSet {
  std::string source;
  std::string wildcard;
  std::string excluded;
  std::string destination;
  std::string option;  ///< Its meaning is the entry's own.
};

/// What the fields of a result row stand for, from the first on.
using RowFields = std::initializer_list<std::string FileSet::*>;

std::vector<FileSet> sets_in_rows(RowFields fields, const EntryContext& context);
/// With the variables replaced, and without those that name no source.
std::vector<FileSet> expanded_sets(std::vector<FileSet> sets, const EntryContext& context);

/// The listed sets or those of the result rows, ready for use. `Item` is a FileSet with a `declare`.
template <typename Item>
std::vector<FileSet> file_sets(const std::vector<Item>& listed, bool from_rows, RowFields fields,
                               const EntryContext& context) {
  return expanded_sets(from_rows ? sets_in_rows(fields, context) : std::vector<FileSet>(listed.begin(), listed.end()),
                       context);
}

/// The commonest form of the list.
template <meta::Role Use>
struct FileSetSettings {
  struct Item : FileSet {
    void declare(meta::Form& form) {
      form.text(source, {"name", "File or folder", Use});
      form.text(wildcard, {"filemask", "Wildcard"});
    }
  };

  void declare(meta::Form& form) {
    form.flag(from_rows, {"arg_from_previous", "Take the file or folder and the wildcard from each result row"});
    form.flag(with_subfolders, {"include_subfolders", "Include subfolders"});
    form.list(items, {"fields/field", "Files and folders"});
  }

  std::vector<FileSet> sets(const EntryContext& context) const {
    return file_sets(items, from_rows, {&FileSet::source, &FileSet::wildcard}, context);
  }

  bool from_rows = false;
  bool with_subfolders = false;
  std::vector<Item> items;
};

/// Kettle's wildcards, which are regular expressions on the whole name. An empty one has no say.
class NameFilter {
 public:
  explicit NameFilter(std::string_view wildcard = {}, std::string_view excluded = {});

  bool includes(std::string_view name) const { return !included_ || included_->matches(name); }
  bool excludes(std::string_view name) const { return excluded_ && excluded_->matches(name); }
  bool operator()(std::string_view name) const { return includes(name) && !excludes(name); }

 private:
  std::optional<Regex> included_;
  std::optional<Regex> excluded_;
};

/// `name` has its variables replaced.
FileInfo find_file(std::string_view name, const EntryContext& context);
FileInfo find_file(const ResultFile& file, const EntryContext& context);
/// The same, but throws if nothing is there.
FileInfo existing_file(std::string_view name, const EntryContext& context);

/// The files and folders in a folder, by path.
std::vector<FileInfo> contents_of(const FileInfo& folder, bool with_subfolders, const EntryContext& context);
/// A file itself, whatever the filter says, or those files of a folder whose short names pass it.
std::vector<FileInfo> matching_files(const FileInfo& source, const NameFilter& filter, bool with_subfolders,
                                     const EntryContext& context);
/// The path of `file` from `folder`, which holds it.
std::string path_from(const FileInfo& folder, const FileInfo& file);

/// The date and time that an entry adds to a file's name.
struct NameStamp {
  struct Tags {
    std::string_view date = "add_date";
    std::string_view time = "add_time";
    std::string_view uses_format = "SpecifyFormat";
    std::string_view format = "date_time_format";
    std::string_view before_extension = "AddDateBeforeExtension";  ///< Empty if it always goes there.
  };

  void declare(meta::Form& form, const Tags& tags);

  /// `time` is in milliseconds since 1970, and by default is now.
  Location on(const Location& file, std::optional<std::int64_t> time = {}) const;
  /// Stamps it with now, and with a number too if that is needed to make a name that no file has.
  Location unused(const Location& file) const;

  bool adds_date = false;
  bool adds_time = false;
  bool uses_format = false;
  std::string format;
  bool before_extension = false;
};

/// When an entry that works on many files is true.
struct SuccessCondition {
  enum class Rule { no_errors, enough_successes, few_errors, fewer_errors, no_errors_in_all };

  void declare(meta::Form& form, std::string_view limit_tag);

  Rule rule = Rule::no_errors;
  std::string limit = "10";
};

/// Counts what succeeds and fails, and judges it by a condition.
class Tally {
 public:
  Tally(const SuccessCondition& condition, EntryContext& context);
  /// For an entry with no condition: all is tried, and nothing may fail.
  explicit Tally(EntryContext& context) : Tally({SuccessCondition::Rule::no_errors_in_all}, context) {}

  /// Runs `action`, unless too much has failed already. A UserError from it is logged and counted. Returns whether it
  /// ran without one. Attempts may be nested.
  bool attempt(const std::function<void()>& action);
  void count_success() { ++successes_; }

  std::int64_t successes() const { return successes_; }
  std::int64_t failures() const { return failures_; }
  /// The entry's result. If that is false, the failures become its errors.
  bool conclude();

 private:
  EntryContext& context_;
  SuccessCondition::Rule rule_;
  std::int64_t limit_;
  std::int64_t successes_ = 0;
  std::int64_t failures_ = 0;
  bool gave_up_ = false;
};

}  // namespace samovar::engine
