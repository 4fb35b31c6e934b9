#include "engine/steps/file_list.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/files/file_listing.h"

namespace samovar::engine {
namespace {

using Fact = FileListing::Fact;

struct Settings : ListingSettings {
  FileListSettings folders;

  void declare(meta::Form& form) {
    form.list(folders.names, {"file/name", "Folders", meta::Code{"file_name"}});
    form.list(folders.required, {"file/file_required", "Must have a subfolder"});
    folders.masks.assign(folders.names.size(), {"(?s).*"});
    folders.with_subfolders.assign(folders.names.size(), {"Y"});
    form.flag(from_field, {"foldername_dynamic", "Take the folder from a field"});
    form.text(name_field, {"foldername_field", "Field with the folder", meta::Role::field});
    declare_rows(form);
  }
};

class GetSubFolders final : public StreamStep {
 public:
  GetSubFolders(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        listing_(settings,
                 {{"folderName", Fact::name},
                  {"short_folderName", Fact::short_name},
                  {"path", Fact::folder},
                  {"ishidden", Fact::hidden},
                  {"isreadable", Fact::readable},
                  {"iswriteable", Fact::writable},
                  {"lastmodifiedtime", Fact::modified},
                  {"uri", Fact::url},
                  {"rooturi", Fact::root_url},
                  {"childrens", Fact::children}},
                 context) {
    if (settings.from_field) names_.emplace(context.expand(settings.name_field), context);
  }

  void run(Streams& streams) override {
    constexpr auto wanted = FilePattern::Wanted::folders;
    if (!names_) {
      listing_.write(settings_.folders.find(context_, wanted), {}, 0, streams);
      return;
    }
    while (const auto batch = streams.read()) {
      const ColumnPtr names = (*names_)(*batch);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        const FilePattern pattern{context_.expand(text_in(names, row)), "(?s).*", "", true};
        if (pattern.name.empty()) continue;
        if (!listing_.write(pattern.find(context_.variables(), context_.session(), wanted), *batch, row, streams))
          return;
      }
    }
  }

 private:
  const Settings& settings_;
  StepContext& context_;
  FileListing listing_;
  std::optional<FieldText> names_;
};

const StepRegistration<GetSubFolders, Settings> registration({
    .id = "GetSubFolders",
    .label = "Get subfolder names",
    .category = "Input",
    .summary = "Makes a row of each folder at any depth below the given ones, with the number of things in it.",
});

}  // namespace
}  // namespace samovar::engine
