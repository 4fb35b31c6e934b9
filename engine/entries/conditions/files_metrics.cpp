#include <algorithm>

#include "engine/entries/conditions/evaluation.h"
#include "engine/jobs/file_sets.h"

namespace samovar::engine::evaluation {
namespace {

struct Settings {
  enum class Source { listed, result_files, result_rows };

  struct Item : FileSet {
    void declare(meta::Form& form) {
      form.text(source, {"source_filefolder", "File or folder", meta::Role::file_read});
      form.text(wildcard, {"wildcard", "Wildcard"});
      form.text(option, {"include_subFolders", "Include subfolders (Y or N)"});
    }
  };

  void declare(meta::Form& form) {
    form.choice(source, {"source_files", "Where the files are named"},
                {{"files", Source::listed},
                 {"filenamesresult", Source::result_files},
                 {"previousresult", Source::result_rows}});
    form.list(items, {"fields/field", "Files and folders"});
    form.text(wildcard, {"result_filenames_wildcard", "Wildcard for result files"});
    form.text(fields.source, {"Result_field_file", "Field with the file or folder", meta::Code{"result_field_file"}});
    form.text(fields.wildcard, {"Result_field_wildcard", "Field with the wildcard", meta::Code{"result_field_wild"}});
    form.text(fields.option, {"Result_field_includesubfolders", "Field that says whether to include subfolders",
                              meta::Code{"result_field_includesubfolders"}});
    form.choice(counts, {"evaluation_type", "What to test"}, {{"size", false}, {"count", true}});
    form.choice(unit, {"scale", "Unit of sizes"},
                {{"bytes", 1}, {"kbytes", 1 << 10}, {"mbytes", 1 << 20}, {"gbytes", 1 << 30}});
    comparison.declare(form);
  }

  std::vector<FileSet> sets(const EntryContext& context) const {
    if (source == Source::listed && items.empty()) throw UserError("no file or folder is listed");
    if (source == Source::listed) return file_sets(items, false, {}, context);
    std::vector<FileSet> found;
    for (const std::vector<std::string>& row : context.rows_as_text()) {
      const auto text = [&](const std::string& name) {
        return row[context.result.rows.layout.require(context.expand(name))];
      };
      found.push_back({.source = text(fields.source),
                       .wildcard = fields.wildcard.empty() ? "" : text(fields.wildcard),
                       .option = fields.option.empty() ? "" : text(fields.option)});
    }
    return expanded_sets(std::move(found), context);
  }

  Source source = Source::listed;
  std::vector<Item> items;
  std::string wildcard;
  FileSet fields;
  bool counts = false;
  int unit = 1;
  Comparison comparison;
};

bool measure(const Settings& settings, EntryContext& context) {
  std::int64_t total = 0;
  const auto add = [&](const FileInfo& file) { total += settings.counts ? 1 : file.size; };
  if (settings.source == Settings::Source::result_files) {
    const NameFilter filter(context.expand(settings.wildcard));
    for (const ResultFile& each : context.result.files) {
      if (const FileInfo file = find_file(each, context); file.exists && filter(file.name.short_name())) add(file);
    }
  } else {
    Tally tally(context);
    for (const FileSet& set : settings.sets(context)) {
      tally.attempt([&] {
        const FileInfo source = existing_file(set.source, context);
        const bool with_subfolders = meta::equal_ignoring_ascii_case(set.option, "Y");
        std::ranges::for_each(matching_files(source, NameFilter(set.wildcard), with_subfolders, context), add);
      });
    }
    // As in Kettle, a missing source is an error, and yet the comparison picks the hops.
    context.result.errors += tally.failures();
  }
  context.log.detailed("Found {} {}.", total, settings.counts ? "files" : "bytes");
  const auto read = [&](std::string_view text) { return number_in(text) * (settings.counts ? 1 : settings.unit); };
  return settings.comparison.holds(static_cast<Quantity>(total), read, context);
}

const EntryRegistration<Settings, measure> registration({
    .id = "EVAL_FILES_METRICS",
    .label = "Evaluate files metrics",
    .category = "Conditions",
    .summary = "Tests the number or the total size of files.",
});

}  // namespace
}  // namespace samovar::engine::evaluation
