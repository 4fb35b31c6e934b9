#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  enum class Added { all, converted, failed, none };

  struct Item : FileSet {
    void declare(meta::Form& form) {
      form.text(source, {"source_filefolder", "File or folder", meta::Role::file_written});
      form.text(wildcard, {"wildcard", "Wildcard"});
      form.text(option, {"ConversionType", "Conversion: dostounix, unixtodos or guess"});
    }
  };

  void declare(meta::Form& form) {
    form.flag(from_rows, {"arg_from_previous", "Take the source, wildcard and conversion from each result row"});
    form.flag(with_subfolders, {"include_subfolders", "Include subfolders"});
    form.list(items, {"fields/field", "Files and folders"});
    form.choice(added, {"resultfilenames", "Files to add to the result"},
                {{"all_filenames", Added::all},
                 {"only_processed_filenames", Added::converted},
                 {"only_error_filenames", Added::failed},
                 {"nothing", Added::none}});
    condition.declare(form, "nr_errors_less_than");
  }

  bool from_rows = false;
  bool with_subfolders = false;
  std::vector<Item> items;
  Added added = Added::all;
  SuccessCondition condition;
};

/// Whether any line ends in a line feed alone. Refuses what is not text of single bytes, which converting would ruin.
bool has_unix_lines(const FileInfo& file, const EntryContext& context) {
  bool found = false;
  char before = 0;
  read_in_pieces(file, context.session, context.stop.get_token(), [&](std::string_view piece) {
    for (const char letter : piece) {
      if (letter == '\0') throw UserError("{} holds a NUL, so it is binary or UTF-16", file.name.shown());
      found |= letter == '\n' && before != '\r';
      before = letter;
    }
  });
  return found;
}

void convert(const FileInfo& file, std::string_view conversion, const EntryContext& context) {
  const bool is_unix = has_unix_lines(file, context);
  const bool to_dos = meta::equal_ignoring_ascii_case(conversion, "unixtodos") ||
                      (is_unix && !meta::equal_ignoring_ascii_case(conversion, "dostounix"));
  const auto output = replacement_for(changeable(file.name), {});
  bool holds_return = false;
  read_in_pieces(file, context.session, context.stop.get_token(), [&](std::string_view piece) {
    std::string converted;
    for (const char letter : piece) {
      if (letter == '\n' ? to_dos : holds_return) converted += '\r';
      holds_return = letter == '\r';
      if (!holds_return) converted += letter;
    }
    output->write(converted);
  });
  if (holds_return) output->write("\r");
  output->commit();
}

bool run(const Settings& settings, EntryContext& context) {
  using Added = Settings::Added;
  Tally tally(settings.condition, context);
  const auto process = [&](const FileSet& set) {
    const FileInfo source = existing_file(set.source, context);
    const NameFilter filter(source.is_folder ? set.wildcard : "");
    for (const FileInfo& file : matching_files(source, NameFilter(), settings.with_subfolders, context)) {
      // Kettle tries the wildcard on the URL.
      if (!filter(file.name.url()) && !filter(file.name.short_name())) continue;
      const std::int64_t failures = tally.failures();
      const bool is_done = tally.attempt([&] { convert(file, set.option, context); });
      if (!is_done && failures == tally.failures()) return;
      if (is_done) tally.count_success();
      if (settings.added == Added::all || settings.added == (is_done ? Added::converted : Added::failed)) {
        context.add_result_file(file.name.location);
      }
    }
  };
  const RowFields fields{&FileSet::source, &FileSet::wildcard, &FileSet::option};
  for (const FileSet& set : file_sets(settings.items, settings.from_rows, fields, context)) {
    tally.attempt([&] { process(set); });
  }
  context.result.lines.written = tally.successes();
  context.result.lines.rejected = tally.failures();
  return tally.conclude();
}

const EntryRegistration<Settings, run> registration({
    .id = "DOS_UNIX_CONVERTER",
    .label = "Convert file between Windows and Unix",
    .category = "Files",
    .summary = "Changes the line ends of text files. To guess is to give a file the kind that it does not have.",
});

}  // namespace
}  // namespace samovar::engine
