#pragma once

#include <string>
#include <string_view>

#include "engine/jobs/entry.h"
#include "engine/network/network.h"

namespace samovar::engine::transfer {

/// What the entries FTP, FTP_PUT and FTP_DELETE say of their server.
struct FtpSettings {
  void declare_server(meta::Form& form, std::string_view port_tag) {
    form.text(host, {"servername", "Server"});
    form.text(port, {port_tag, "Port"});
    form.text(user, {"username", "User"});
    form.text(password, {"password", "Password", meta::Role::secret});
    form.integer(timeout, {"timeout", "Milliseconds of silence to bear; below 1000, seconds"});
    form.flag(is_active, {"active", "Active mode"});
    form.text(proxy_host, {"proxy_host", "FTP proxy"});
    form.text(proxy_port, {"proxy_port", "Its port"});
    form.text(proxy_user, {"proxy_username", "Its user"});
    form.text(proxy_password, {"proxy_password", "Its password", meta::Role::secret});
    form.text(socks_host, {"socksproxy_host", "SOCKS 5 proxy"});
    form.text(socks_port, {"socksproxy_port", "Its port"});
    form.text(socks_user, {"socksproxy_username", "Its user"});
    form.text(socks_password, {"socksproxy_password", "Its password", meta::Role::secret});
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

}  // namespace samovar::engine::transfer
