#include "engine/entries/network/ftp_settings.h"
#include "engine/entries/network/transfer.h"
#include "engine/network/sftp_settings.h"

namespace samovar::engine::transfer {
namespace {

struct Settings : FtpSettings {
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
    form.text(key_file, {"keyfilename", "Key file", meta::Role::file_read});
    form.text(key_password, {"keyfilepass", "Its passphrase", meta::Role::secret});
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

bool run(const Settings& settings, EntryContext& context) {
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

const EntryRegistration<Settings, run> registration({
    .id = "FTP_DELETE",
    .label = "Delete remote files",
    .category = "Network",
    .summary = "Deletes files on an FTP, FTPS or SFTP server. With no wildcard and no result rows, it deletes none.",
});

}  // namespace
}  // namespace samovar::engine::transfer
