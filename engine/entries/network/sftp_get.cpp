#include "engine/entries/network/transfer.h"
#include "engine/files/file_changes.h"
#include "engine/network/sftp_settings.h"

namespace samovar::engine::transfer {
namespace {

struct Settings : SftpSettings {
  void declare(meta::Form& form) {
    SftpSettings::declare(form);
    form.text(folder, {"sftpdirectory", "Remote folder"});
    form.text(wildcard, {"wildcard", "Wildcard"});
    form.flag(from_rows, {"copyprevious", "Take the names from the result rows"});
    form.text(target, {"targetdirectory", "Local folder", meta::Role::file_written});
    form.flag(creates_target, {"createtargetfolder", "Create it"});
    form.flag(removes, {"remove", "Delete the source afterwards"});
    form.flag(adds_result_files, {"isaddresult", "Add the files to the result"});
  }

  std::string folder;
  std::string wildcard;
  bool from_rows = false;
  std::string target;
  bool creates_target = false;
  bool removes = false;
  bool adds_result_files = true;
};

bool run(const Settings& settings, EntryContext& context) {
  context.result.files_retrieved = 0;
  if (settings.from_rows && context.result.rows.batches.empty()) return true;
  const Location local_folder = context.locate(settings.target);
  require_folder(local_folder, settings.creates_target);
  const auto server = connect(settings.address(context.variables()), context);
  const std::string folder = context.expand(settings.folder);
  for (const std::string& name : chosen_names(*server, folder, settings.wildcard, settings.from_rows, context)) {
    const Location target = place_for(name, local_folder);
    download(*server, folder, name, target, settings.removes, context);
    if (settings.adds_result_files) context.add_result_file(target);
    if (settings.removes) server->remove(folder, name);
  }
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "SFTP",
    .label = "Get files with SFTP",
    .category = "Network",
    .summary = "Downloads the matching files of a remote folder, and can then delete them there.",
});

}  // namespace
}  // namespace samovar::engine::transfer
