#include <algorithm>

#include "engine/entries/network/ftp_settings.h"
#include "engine/entries/network/transfer.h"
#include "engine/files/file_changes.h"

namespace samovar::engine::transfer {
namespace {

struct Settings : FtpSettings {
  void declare(meta::Form& form) {
    declare_server(form, "serverport");
    declare_transfer(form);
    form.text(source, {"localDirectory", "Local folder", meta::Role::file_read});
    form.text(folder, {"remoteDirectory", "Remote folder"});
  }

  std::string source;
};

bool run(const Settings& settings, EntryContext& context) {
  const std::vector<FileInfo> files = files_in(settings.source, context);
  const NameFilter filter(context.expand(settings.wildcard));
  const auto server = connect(settings.through_proxy(settings.address(context), context), context, settings.timeout);
  const std::string folder = context.expand(settings.folder);
  if (!server->has_folder(folder)) throw UserError("the remote folder {} does not exist", folder);
  const std::vector<std::string> present = settings.only_new ? server->list(folder) : std::vector<std::string>();
  for (const FileInfo& file : files) {
    if (const std::string name = file.name.short_name(); !filter(name) || std::ranges::binary_search(present, name))
      continue;
    upload(*server, folder, file, context);
    if (settings.removes) remove_file(file.name);
  }
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "FTP_PUT",
    .label = "Put files with FTP",
    .category = "Network",
    .summary = "Uploads the matching files of a local folder.",
});

}  // namespace
}  // namespace samovar::engine::transfer
