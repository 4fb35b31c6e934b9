#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/files/file_changes.h"
#include "engine/jobs/file_sets.h"
#include "engine/network/sftp_settings.h"
#include "engine/runtime/child_process.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Role;

std::unique_ptr<FileServer> connect(const FileServerAddress& address, const EntryContext& context, int timeout = 0) {
  auto options = NetworkOptions::from(context.variables(), context.session.repository(), context.stop.get_token());
  // Spoon asks for seconds, and Kettle counts milliseconds. Only one reading of a number makes sense.
  if (timeout > 0) options.silence_limit = std::chrono::milliseconds(timeout < 1000 ? timeout * 1000 : timeout);
  return open_file_server(address, options);
}

/// The remote files that the first field of a result row names, or else that match the wildcard.
std::vector<std::string> chosen_names(FileServer& server, const std::string& folder, std::string_view wildcard,
                                      bool from_rows, const EntryContext& context) {
  std::set<std::string> listed;
  if (from_rows) {
    for (FileSet& set : sets_in_rows({&FileSet::source}, context)) listed.insert(std::move(set.source));
  }
  const NameFilter filter(from_rows ? "" : context.expand(wildcard));
  std::vector<std::string> names = server.list(folder);
  std::erase_if(names, [&](const std::string& name) {
    return from_rows ? !listed.contains(name) : !filter(output_as_text(name));
  });
  return names;
}

Location place_for(const std::string& name, const Location& folder) {
  require_plain_name(name);
  return path_below(folder, name);
}

/// `is_only_copy` is for a file that is about to leave the server.
void download(FileServer& server, const std::string& folder, const std::string& name, const Location& target,
              bool is_only_copy, EntryContext& context) {
  const std::unique_ptr<OutputFile> file = replacement_for(target, {});
  server.get(folder, name, [&](std::string_view bytes) { file->write(bytes); });
  file->commit();
  if (is_only_copy) make_durable(target);
  ++context.result.files_retrieved;
  context.log.detailed("Got {}", target.shown());
}

void upload(FileServer& server, const std::string& folder, const FileInfo& file, const EntryContext& context) {
  server.put(folder, file.name.short_name(), *open_store(file.name, context.session));
  context.log.detailed("Sent {}", file.name.shown());
}

std::vector<FileInfo> files_in(std::string_view folder, const EntryContext& context) {
  const FileInfo found = existing_file(context.expand(folder), context);
  if (!found.is_folder) throw UserError("{} is a file, not a folder", found.name.shown());
  return matching_files(found, NameFilter(), false, context);
}

struct FtpSettings {
  void declare_server(meta::Form& form, std::string_view port_tag) {
    form.text(host, {"servername", "Server"});
    form.text(port, {port_tag, "Port"});
    form.text(user, {"username", "User"});
    form.text(password, {"password", "Password", Role::secret});
    form.integer(timeout, {"timeout", "Milliseconds of silence to bear; below 1000, seconds"});
    form.flag(is_active, {"active", "Active mode"});
    form.text(proxy_host, {"proxy_host", "FTP proxy"});
    form.text(proxy_port, {"proxy_port", "Its port"});
    form.text(proxy_user, {"proxy_username", "Its user"});
    form.text(proxy_password, {"proxy_password", "Its password", Role::secret});
    form.text(socks_host, {"socksproxy_host", "SOCKS 5 proxy"});
    form.text(socks_port, {"socksproxy_port", "Its port"});
    form.text(socks_user, {"socksproxy_username", "Its user"});
    form.text(socks_password, {"socksproxy_password", "Its password", Role::secret});
    form.text(wildcard, {"wildcard", "Wildcard"});
  }

  void declare_transfer(meta::Form& form) {
    form.flag(is_binary, {"binary", "Binary mode"});
    form.text(encoding, {"control_encoding", "Encoding of names"});
    form.flag(only_new, {"only_new", "Do not replace a file that is there"});
    form.flag(removes, {"remove", "Delete the source afterwards"});
  }

  FileServerAddress address(const EntryContext& context, int default_port = 21) const {
    FileServerAddress server{.host = context.expand(host),
                             .port = port_number(context.expand(port), default_port),
                             .login = {context.expand(user), revealed(password, context.variables())},
                             .is_active = is_active,
                             .is_text = !is_binary,
                             .encoding = encoding == "US-ASCII" ? "" : encoding};
    if (const std::string socks = context.expand(socks_host); !socks.empty()) {
      server.proxy = {socks,
                      port_number(context.expand(socks_port), 1080),
                      {context.expand(socks_user), revealed(socks_password, context.variables())},
                      true};
    }
    return server;
  }

  /// An FTP proxy is a server that learns the real one from the user's name.
  FileServerAddress through_proxy(FileServerAddress server, const EntryContext& context) const {
    const std::string proxy = context.expand(proxy_host);
    if (proxy.empty()) return server;
    if (const std::string ending = "@" + server.host; !server.login.user.ends_with(ending)) server.login.user += ending;
    if (!proxy_user.empty()) server.login.user += " " + context.expand(proxy_user);
    if (const std::string word = revealed(proxy_password, context.variables()); !word.empty())
      server.login.password += " " + word;
    server.host = proxy;
    server.port = port_number(context.expand(proxy_port), 21);
    return server;
  }

  std::string host;
  std::string port;
  std::string user;
  std::string password;
  int timeout = 10000;
  bool is_active = false;
  std::string proxy_host;
  std::string proxy_port;
  std::string proxy_user;
  std::string proxy_password;
  std::string socks_host;
  std::string socks_port;
  std::string socks_user;
  std::string socks_password;
  std::string wildcard;
  std::string folder;
  bool is_binary = false;
  std::string encoding;
  bool only_new = false;
  bool removes = false;
};

struct FtpGetSettings : FtpSettings {
  enum class Clash { skip, rename, fail };

  void declare(meta::Form& form) {
    declare_server(form, "port");
    declare_transfer(form);
    form.text(folder, {"ftpdirectory", "Remote folder"});
    form.text(target, {"targetdirectory", "Local folder", Role::file_written});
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
std::optional<Location> ftp_target(const FtpGetSettings& settings, const std::string& name, const Location& folder) {
  Location target = settings.stamp.on(place_for(name, folder));
  if (std::error_code ignored; !settings.only_new || !std::filesystem::exists(target.path, ignored)) return target;
  if (settings.clash == FtpGetSettings::Clash::skip) return std::nullopt;
  if (settings.clash == FtpGetSettings::Clash::fail) throw UserError("{} is there already", target.shown());
  return NameStamp{.uses_format = true, .format = "yyyyMMdd_HHmmssSSS", .before_extension = true}.unused(target);
}

bool get_by_ftp(const FtpGetSettings& settings, EntryContext& context) {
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

struct FtpPutSettings : FtpSettings {
  void declare(meta::Form& form) {
    declare_server(form, "serverport");
    declare_transfer(form);
    form.text(source, {"localDirectory", "Local folder", Role::file_read});
    form.text(folder, {"remoteDirectory", "Remote folder"});
  }

  std::string source;
};

bool put_by_ftp(const FtpPutSettings& settings, EntryContext& context) {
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

struct DeleteSettings : FtpSettings {
  enum class Protocol { ftp, ftps, sftp, ssh };

  void declare(meta::Form& form) {
    using Rule = SuccessCondition::Rule;
    form.choice(protocol, {"protocol", "Protocol"},
                {{"FTP", Protocol::ftp}, {"FTPS", Protocol::ftps}, {"SFTP", Protocol::sftp}, {"SSH", Protocol::ssh}});
    declare_server(form, "port");
    form.choice(tls, {"ftps_connection_type", "Kind of FTPS"},
                {{"FTP_CONNECTION", Tls::none},
                 {"AUTH_TLS_FTP_CONNECTION", Tls::upgrade},
                 {"AUTH_SSL_FTP_CONNECTION", Tls::upgrade},
                 {"IMPLICIT_TLS_FTP_CONNECTION", Tls::from_start},
                 {"IMPLICIT_SSL_FTP_CONNECTION", Tls::from_start},
                 {"IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION", Tls::from_start},
                 {"IMPLICIT_SSL_WITH_CRYPTED_DATA_FTP_CONNECTION", Tls::from_start}});
    form.flag(uses_proxy, {"useproxy", "SSH: the proxy is an HTTP proxy, and is used"});
    form.flag(uses_key, {"publicpublickey", "SSH: log in with a private key"});
    form.text(key_file, {"keyfilename", "Key file", Role::file_read});
    form.text(key_password, {"keyfilepass", "Its passphrase", Role::secret});
    form.text(folder, {"ftpdirectory", "Remote folder"});
    form.flag(from_rows, {"copyprevious", "Take the names from the result rows"});
    form.choice(condition.rule, {"success_condition", "Success if"},
                {{"success_is_all_files_downloaded", Rule::no_errors},
                 {"success_when_at_least", Rule::enough_successes},
                 {"success_if_errors_less", Rule::few_errors}});
    form.text(condition.limit, {"nr_limit_success", "Number of successes or errors"});
  }

  FileServerAddress any_address(const EntryContext& context) const {
    if (protocol == Protocol::ftp || protocol == Protocol::ftps) {
      const Tls used = protocol == Protocol::ftps ? tls : Tls::none;
      FileServerAddress server = through_proxy(address(context, used == Tls::from_start ? 990 : 21), context);
      server.tls = used;
      return server;
    }
    const bool is_ssh = protocol == Protocol::ssh;
    return SftpSettings{.host = host,
                        .port = port,
                        .user = user,
                        .password = password,
                        .uses_key = is_ssh && uses_key,
                        .key_file = key_file,
                        .key_password = key_password,
                        .proxy_host = is_ssh && uses_proxy ? proxy_host : "",
                        .proxy_port = proxy_port,
                        .proxy_user = proxy_user,
                        .proxy_password = proxy_password}
        .address(context.variables());
  }

  Protocol protocol = Protocol::ftp;
  Tls tls = Tls::none;
  bool uses_proxy = false;
  bool uses_key = false;
  std::string key_file;
  std::string key_password;
  bool from_rows = false;
  SuccessCondition condition;
};

bool delete_remote(const DeleteSettings& settings, EntryContext& context) {
  if (settings.from_rows && context.result.rows.batches.empty()) return true;
  const auto server = connect(settings.any_address(context), context, settings.timeout);
  const std::string folder = context.expand(settings.folder);
  std::vector<std::string> names = chosen_names(*server, folder, settings.wildcard, settings.from_rows, context);
  // Here no wildcard means no file.
  if (!settings.from_rows && context.expand(settings.wildcard).empty()) names.clear();
  Tally tally(settings.condition, context);
  for (const std::string& name : names) {
    if (tally.attempt([&] { server->remove(folder, name); })) tally.count_success();
  }
  context.result.files_retrieved = tally.successes();
  return tally.conclude();
}

struct SftpGetSettings : SftpSettings {
  void declare(meta::Form& form) {
    SftpSettings::declare(form);
    form.text(folder, {"sftpdirectory", "Remote folder"});
    form.text(wildcard, {"wildcard", "Wildcard"});
    form.flag(from_rows, {"copyprevious", "Take the names from the result rows"});
    form.text(target, {"targetdirectory", "Local folder", Role::file_written});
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

bool get_by_sftp(const SftpGetSettings& settings, EntryContext& context) {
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

struct SftpPutSettings : SftpUploadSettings {
  void declare(meta::Form& form) {
    declare_upload(form);
    form.text(source, {"localdirectory", "Local folder", Role::file_read});
    form.text(wildcard, {"wildcard", "Wildcard"});
    form.flag(from_rows, {"copyprevious", "Send the files that the result rows name instead"});
    form.flag(from_files, {"copypreviousfiles", "Send the result files instead"});
    form.flag(may_find_none, {"successWhenNoFile", "Succeed if there is no file at all"});
    form.text(folder, {"sftpdirectory", "Remote folder"});
    form.text(destination, {"destinationfolder", "Folder to move the files to", Role::file_written});
  }

  std::string source;
  std::string wildcard;
  bool from_rows = false;
  bool from_files = false;
  bool may_find_none = false;
  std::string folder;
  std::string destination;
};

std::vector<FileInfo> files_from_result(const SftpPutSettings& settings, const EntryContext& context) {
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

bool put_by_sftp(const SftpPutSettings& settings, EntryContext& context) {
  using Afterwards = SftpUploadSettings::Afterwards;
  if (settings.from_rows && context.result.rows.batches.empty()) return true;
  if (settings.from_files && context.result.files.empty()) return true;
  const bool is_from_result = settings.from_rows || settings.from_files;
  const std::vector<FileInfo> files =
      is_from_result ? files_from_result(settings, context) : files_in(settings.source, context);
  if (files.empty() && !settings.may_find_none) throw UserError("there is no file to send");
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

const EntryRegistration<FtpGetSettings, get_by_ftp> ftp_get({
    .id = "FTP",
    .label = "Get files with FTP",
    .category = "Network",
    .summary = "Downloads the matching files of a remote folder, and can then delete or move them there.",
});

const EntryRegistration<FtpPutSettings, put_by_ftp> ftp_put({
    .id = "FTP_PUT",
    .label = "Put files with FTP",
    .category = "Network",
    .summary = "Uploads the matching files of a local folder.",
});

const EntryRegistration<DeleteSettings, delete_remote> ftp_delete({
    .id = "FTP_DELETE",
    .label = "Delete remote files",
    .category = "Network",
    .summary = "Deletes files on an FTP, FTPS or SFTP server. With no wildcard and no result rows, it deletes none.",
});

const EntryRegistration<SftpGetSettings, get_by_sftp> sftp_get({
    .id = "SFTP",
    .label = "Get files with SFTP",
    .category = "Network",
    .summary = "Downloads the matching files of a remote folder, and can then delete them there.",
});

const EntryRegistration<SftpPutSettings, put_by_sftp> sftp_put({
    .id = "SFTPPUT",
    .label = "Put files with SFTP",
    .category = "Network",
    .summary = "Uploads the matching files of a local folder, or the result's, and can then delete or move them.",
});

}  // namespace
}  // namespace samovar::engine
