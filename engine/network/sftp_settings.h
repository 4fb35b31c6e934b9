#pragma once

#include <string>

#include "engine/network/network.h"
#include "engine/runtime/variables.h"
#include "meta/error.h"
#include "meta/settings.h"

namespace samovar::engine {

/// What the entries SFTP and SFTPPUT and the step SFTPPut say of their server.
struct SftpSettings {
  void declare(meta::Form& form) {
    form.text(host, {"servername", "Server"});
    form.text(port, {"serverport", "Port"});
    form.text(user, {"username", "User"});
    form.text(password, {"password", "Password", meta::Role::secret});
    form.flag(uses_key, {"usekeyfilename", "Log in with a private key"});
    form.text(key_file, {"keyfilename", "Key file", meta::Role::file_read});
    form.text(key_password, {"keyfilepass", "Its passphrase", meta::Role::secret});
    form.choice(compresses, {"compression", "Compression"}, {{"none", false}, {"zlib", true}});
    form.choice(proxy_is_socks, {"proxyType", "Kind of proxy"}, {{"HTTP", false}, {"SOCKS5", true}});
    form.text(proxy_host, {"proxyHost", "Proxy"});
    form.text(proxy_port, {"proxyPort", "Proxy's port"});
    form.text(proxy_user, {"proxyUsername", "Proxy's user"});
    form.text(proxy_password, {"proxyPassword", "Proxy's password", meta::Role::secret});
  }

  FileServerAddress address(const Variables& variables) const {
    FileServerAddress server{.is_sftp = true,
                             .host = variables.expand(host),
                             .port = port_number(variables.expand(port), 22),
                             .login = {variables.expand(user), revealed(password, variables)},
                             .compresses = compresses};
    if (uses_key) {
      if (key_file.empty()) throw UserError("no key file is named");
      server.key_file = Location::parse(variables.expand(key_file), variables);
      server.key_password = revealed(key_password, variables);
    }
    if (const std::string proxy = variables.expand(proxy_host); !proxy.empty()) {
      server.proxy = {proxy,
                      port_number(variables.expand(proxy_port), proxy_is_socks ? 1080 : 80),
                      {variables.expand(proxy_user), revealed(proxy_password, variables)},
                      proxy_is_socks};
    }
    return server;
  }

  std::string host;
  std::string port;
  std::string user;
  std::string password;
  bool uses_key = false;
  std::string key_file;
  std::string key_password;
  bool compresses = false;
  bool proxy_is_socks = false;
  std::string proxy_host;
  std::string proxy_port;
  std::string proxy_user;
  std::string proxy_password;
};

/// The same for the two that upload, with what becomes of a file once it is sent.
struct SftpUploadSettings : SftpSettings {
  enum class Afterwards { keep, remove, move };

  void declare_upload(meta::Form& form) {
    SftpSettings::declare(form);
    form.flag(creates_remote_folder, {"createRemoteFolder", "Create the remote folder"});
    form.choice(afterwards, {"aftersftpput", "What to do with a file that was sent"},
                {{"nothing", Afterwards::keep}, {"delete", Afterwards::remove}, {"move", Afterwards::move}});
    form.flag(removes, {"remove", "Delete it, in older files"});
    form.flag(creates_destination, {"createdestinationfolder", "Create the folder that it is moved to"});
    form.flag(adds_result_files, {"addFilenameResut", "Add a file that stays to the result"});
    if (removes && afterwards == Afterwards::keep) afterwards = Afterwards::remove;
  }

  bool creates_remote_folder = false;
  Afterwards afterwards = Afterwards::keep;
  bool removes = false;
  bool creates_destination = false;
  bool adds_result_files = false;
};

}  // namespace samovar::engine
