#include "engine/steps/file_list.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/files/file_listing.h"

namespace samovar::engine {
namespace {

using Fact = FileListing::Fact;
using Wanted = FilePattern::Wanted;

struct Settings : ListingSettings {
  FileListSettings files;
  Wanted wanted = Wanted::files;
  bool allows_no_files = false;
  std::string mask_field;
  std::string excluded_mask_field;
  bool with_subfolders = false;
  bool adds_result_files = false;

  void declare(meta::Form& form) {
    files.declare(form);
    form.choice(wanted, {"filter/filterfiletype", "What to list"},
                {{"only_files", Wanted::files}, {"only_folders", Wanted::folders}, {"all_files", Wanted::both}});
    form.flag(allows_no_files, {"doNotFailIfNoFile", "Go on if nothing is found, even where it is required"});
    form.flag(from_field, {"filefield", "Take the file or folder from a field"});
    form.text(name_field, {"filename_Field", "Field with the file or folder", meta::Role::field});
    form.text(mask_field, {"wildcard_Field", "Field with the expression that names match", meta::Role::field});
    form.text(excluded_mask_field,
              {"exclude_wildcard_Field", "Field with the expression that names do not match", meta::Role::field});
    form.flag(with_subfolders, {"dynamic_include_subfolders", "Include the subfolders of a field's folder"});
    form.flag(adds_result_files, {"isaddresult", "Add the files to the result"});
    declare_rows(form);
  }
};

class GetFileNames final : public StreamStep {
 public:
  GetFileNames(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        listing_(settings,
                 {{"filename", Fact::name},
                  {"short_filename", Fact::short_name},
                  {"path", Fact::folder},
                  {"type", Fact::kind},
                  {"exists", Fact::exists},
                  {"ishidden", Fact::hidden},
                  {"isreadable", Fact::readable},
                  {"iswriteable", Fact::writable},
                  {"lastmodifiedtime", Fact::modified},
                  {"size", Fact::size},
                  {"extension", Fact::extension},
                  {"uri", Fact::url},
                  {"rooturi", Fact::root_url}},
                 context) {
    if (!settings.from_field) return;
    names_.emplace(settings.name_field, context);
    if (!settings.mask_field.empty()) masks_.emplace(settings.mask_field, context);
    if (!settings.excluded_mask_field.empty()) excluded_masks_.emplace(settings.excluded_mask_field, context);
  }

  void open() override {
    if (names_) return;
    if (settings_.allows_no_files && settings_.files.find(context_, settings_.wanted, true).empty()) return;
    listed_ = settings_.files.find(context_, settings_.wanted);
  }

  void run(Streams& streams) override {
    listing_.write(listed_, {}, 0, streams, settings_.adds_result_files);
    if (!names_) return;
    while (const auto batch = streams.read()) {
      const ColumnPtr names = (*names_)(*batch);
      const ColumnPtr masks = masks_ ? (*masks_)(*batch) : nullptr;
      const ColumnPtr excluded = excluded_masks_ ? (*excluded_masks_)(*batch) : nullptr;
      for (std::size_t row = 0; row < batch->rows; ++row) {
        const auto value = [&](const ColumnPtr& texts) { return texts ? context_.expand(text_in(texts, row)) : ""; };
        const FilePattern pattern{value(names), value(masks), value(excluded), settings_.with_subfolders};
        if (pattern.name.empty()) continue;
        const std::vector<FileInfo> found = pattern.find(context_.variables(), context_.session(), settings_.wanted);
        if (!listing_.write(found, *batch, row, streams, settings_.adds_result_files)) return;
      }
    }
  }

 private:
  const Settings& settings_;
  StepContext& context_;
  FileListing listing_;
  std::optional<FieldText> names_;
  std::optional<FieldText> masks_;
  std::optional<FieldText> excluded_masks_;
  std::vector<FileInfo> listed_;
};

const StepRegistration<GetFileNames, Settings> registration({
    .id = "GetFileNames",
    .label = "Get file names",
    .category = "Input",
    .summary = "Makes a row of each file or folder that matches, with its names, size, time and rights.",
});

}  // namespace
}  // namespace samovar::engine
