#include <algorithm>
#include <filesystem>

#include "engine/entries/network/ftp_settings.h"
#include "engine/entries/network/transfer.h"
#include "engine/files/file_changes.h"

namespace samovar::engine::transfer {
namespace {

struct Settings : FtpSettings {
  enum class Clash { skip, rename, fail };

  void declare(meta::Form& form) {
    declare_server(form, "port");
    declare_transfer(form);
    form.text(folder, {"ftpdirectory", "Remote folder"});
    form.text(target, {"targetdirectory", "Local folder", meta::Role::file_written});
    form.choice(clash, {"ifFileExists", "What to do instead of replacing"},
                {{"ifFileExistsSkip", Clash::skip},
                 {"ifFileExistsCreateUniq", Clash::rename},
                 {"ifFileExistsFail", Clash::fail}});
    stamp.declare(form, {.date = "adddate", .time = "addtime"});
    form.flag(moves, {"movefiles", "Move the source afterwards"});
    form.text(destination, {"movetodirectory", "To this remote folder"});
    form.flag(creates_destination, {"createmovefolder", "Create that"});
    form.flag(adds_result_files, {"isaddresult", "Add the files to the result"});
    condition.declare(form, "nr_limit");
  }

  std::string target;
  Clash clash = Clash::skip;
  NameStamp stamp;
  bool moves = false;
  std::string destination;
  bool creates_destination = false;
  bool adds_result_files = true;
  SuccessCondition condition;
};

std::string with_slashes(std::string folder) {
  std::ranges::replace(folder, '\\', '/');
  return folder;
}

/// Nothing if the file is to be skipped.
std::optional<Location> ftp_target(const Settings& settings, const std::string& name, const Location& folder) {
  Location target = settings.stamp.on(place_for(name, folder));
  if (std::error_code ignored; !settings.only_new || !std::filesystem::exists(target.path, ignored)) return target;
  if (settings.clash == Settings::Clash::skip) return std::nullopt;
  if (settings.clash == Settings::Clash::fail) throw UserError("{} is there already", target.shown());
  return NameStamp{.uses_format = true, .format = "yyyyMMdd_HHmmssSSS", .before_extension = true}.unused(target);
}

bool run(const Settings& settings, EntryContext& context) {
  context.result.files_retrieved = 0;
  const Location local_folder = context.locate(settings.target);
  require_folder(local_folder, false);
  const auto server = connect(settings.through_proxy(settings.address(context), context), context, settings.timeout);
  const std::string folder = with_slashes(context.expand(settings.folder));
  const std::string destination = with_slashes(context.expand(settings.destination));
  const std::vector<std::string> names = chosen_names(*server, folder, settings.wildcard, false, context);
  if (settings.moves) {
    if (destination.empty()) throw UserError("no remote folder is named to move the files to");
    const std::string path = remote_path(folder, destination);
    if (settings.creates_destination) server->create_folder(path);
    if (!server->has_folder(path)) throw UserError("the remote folder {} does not exist", path);
  }

  Tally tally(settings.condition, context);
  for (const std::string& name : names) {
    tally.attempt([&] {
      const std::optional<Location> target = ftp_target(settings, name, local_folder);
      if (!target) return;
      download(*server, folder, name, *target, settings.removes || settings.moves, context);
      tally.count_success();
      if (settings.adds_result_files) context.add_result_file(*target);
      if (settings.removes) {
        server->remove(folder, name);
      } else if (settings.moves) {
        server->move(folder, name, destination);
      }
    });
  }
  return tally.conclude();
}

const EntryRegistration<Settings, run> registration({
    .id = "FTP",
    .label = "Get files with FTP",
    .category = "Network",
    .summary = "Downloads the matching files of a remote folder, and can then delete or move them there.",
});

}  // namespace
}  // namespace samovar::engine::transfer
