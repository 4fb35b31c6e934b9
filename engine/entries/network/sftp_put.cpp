#include <set>

#include "engine/entries/network/transfer.h"
#include "engine/files/file_changes.h"
#include "engine/network/sftp_settings.h"

namespace samovar::engine::transfer {
namespace {

struct Settings : SftpUploadSettings {
  void declare(meta::Form& form) {
    declare_upload(form);
    form.text(source, {"localdirectory", "Local folder", meta::Role::file_read});
    form.text(wildcard, {"wildcard", "Wildcard"});
    form.flag(from_rows, {"copyprevious", "Send the files that the result rows name instead"});
    form.flag(from_files, {"copypreviousfiles", "Send the result files instead"});
    form.flag(may_find_none, {"successWhenNoFile", "Succeed if there is no file at all"});
    form.text(folder, {"sftpdirectory", "Remote folder"});
    form.text(destination, {"destinationfolder", "Folder to move the files to", meta::Role::file_written});
  }

  std::string source;
  std::string wildcard;
  bool from_rows = false;
  bool from_files = false;
  bool may_find_none = false;
  std::string folder;
  std::string destination;
};

std::vector<FileInfo> files_from_result(const Settings& settings, const EntryContext& context) {
  std::vector<FileInfo> files;
  const auto add = [&](FileInfo file) {
    if (file.exists && !file.is_folder) {
      files.push_back(std::move(file));
    } else {
      context.log.error("{} is not sent: it is gone, or is a folder.", file.name.shown());
    }
  };
  for (const FileSet& set : settings.from_rows ? sets_in_rows({&FileSet::source}, context) : std::vector<FileSet>()) {
    if (!set.source.empty()) add(find_file(set.source, context));
  }
  if (!settings.from_files) return files;
  for (const ResultFile& file : context.result.files) add(find_file(file, context));
  return files;
}

/// The later of two namesakes would replace the earlier on the server, after that has left its own folder.
void refuse_namesakes(const std::vector<FileInfo>& files) {
  std::set<std::string> names;
  for (const FileInfo& file : files) {
    const std::string name = file.name.short_name();
    if (!names.insert(name).second) throw UserError("two files would both be sent as {}", name);
  }
}

bool run(const Settings& settings, EntryContext& context) {
  using Afterwards = SftpUploadSettings::Afterwards;
  if (settings.from_rows && context.result.rows.batches.empty()) return true;
  if (settings.from_files && context.result.files.empty()) return true;
  const bool is_from_result = settings.from_rows || settings.from_files;
  const std::vector<FileInfo> files =
      is_from_result ? files_from_result(settings, context) : files_in(settings.source, context);
  if (files.empty() && !settings.may_find_none) throw UserError("there is no file to send");
  if (settings.afterwards != Afterwards::keep) refuse_namesakes(files);
  const NameFilter filter(is_from_result ? "" : context.expand(settings.wildcard));
  Location destination;
  if (settings.afterwards == Afterwards::move) {
    destination = context.locate(settings.destination);
    require_folder(destination, settings.creates_destination);
  }

  const auto server = connect(settings.address(context.variables()), context);
  const std::string folder = context.expand(settings.folder);
  if (settings.creates_remote_folder) server->create_folder(folder);
  for (const FileInfo& file : files) {
    if (!filter(file.name.short_name())) continue;
    upload(*server, folder, file, context);
    if (settings.afterwards == Afterwards::remove) {
      remove_file(file.name);
    } else if (settings.afterwards == Afterwards::move) {
      move_file(file, path_below(destination, file.name.short_name()), context.session, context.stop.get_token());
    } else if (settings.adds_result_files) {
      context.add_result_file(file.name.location);
    }
  }
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "SFTPPUT",
    .label = "Put files with SFTP",
    .category = "Network",
    .summary = "Uploads the matching files of a local folder, or the result's, and can then delete or move them.",
});

}  // namespace
}  // namespace samovar::engine::transfer
