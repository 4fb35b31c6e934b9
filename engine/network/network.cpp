#include "engine/network/network.h"

#include <algorithm>

#include "engine/files/whole_file.h"
#include "engine/modules/module.h"
#include "engine/runtime/variables.h"
#include "meta/error.h"
#include "meta/obfuscation.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

std::string value_of(std::string_view name, const Variables& variables) {
  return variables.expand(variables.get(name).value_or(""));
}

std::optional<Location> file_in(std::string_view name, const Variables& variables) {
  const std::string file = value_of(name, variables);
  return file.empty() ? std::nullopt : std::optional(Location::parse(file, variables));
}

std::optional<std::int32_t> limit_in(std::string_view name, const Variables& variables) {
  const std::string text = value_of(name, variables);
  if (text.empty()) return std::nullopt;
  const auto limit = meta::parse_integer<std::int32_t>(meta::trimmed(text));
  if (limit.value_or(0) <= 0) throw UserError("{} must be a positive whole number, not '{}'", name, text);
  return limit;
}

}  // namespace

NetworkOptions NetworkOptions::from(const Variables& variables, const meta::Catalog* repository, std::stop_token stop) {
  NetworkOptions options{.stop = std::move(stop), .repository = repository};
  if (const auto limit = limit_in("SAMOVAR_NETWORK_SILENCE_SECONDS", variables)) {
    options.silence_limit = std::chrono::seconds(*limit);
  }
  if (const auto limit = limit_in("SAMOVAR_NETWORK_CALL_SECONDS", variables)) {
    options.call_limit = std::chrono::seconds(*limit);
  }
  if (const auto limit = limit_in("SAMOVAR_DOWNLOAD_MB", variables)) {
    options.max_file_bytes = static_cast<std::uint64_t>(*limit) << 20;
  }
  options.ca_file = file_in("SAMOVAR_CA_FILE", variables);
  options.trust_store = file_in("javax.net.ssl.trustStore", variables);
  options.trust_store_password = revealed(value_of("javax.net.ssl.trustStorePassword", variables), variables);
  if (const auto file = file_in("SAMOVAR_KNOWN_HOSTS", variables)) {
    options.known_hosts = {*file};
  } else {
    options.known_hosts = {{value_of("user.home", variables) + "/.ssh/known_hosts"}, {"/etc/ssh/ssh_known_hosts"}};
  }
  return options;
}

std::string NetworkOptions::read(const Location& file) const {
  std::optional<std::string> bytes = read_whole_file(file, repository);
  if (!bytes) throw UserError("{} does not exist", file.shown());
  return std::move(*bytes);
}

const std::string* find_header(const std::vector<Header>& headers, std::string_view name) {
  const auto found = std::ranges::find_if(
      headers, [&](const Header& header) { return meta::equal_ignoring_ascii_case(header.name, name); });
  return found != headers.end() ? &found->value : nullptr;
}

std::unique_ptr<HttpClient> open_http(const NetworkOptions& options) {
  std::unique_ptr<HttpClient> client;
  module_function<decltype(samovar_open_http)>("network", "samovar_open_http")(options, client);
  return client;
}

void send_mail(const Mail& mail, const MailServer& server, const NetworkOptions& options) {
  module_function<decltype(samovar_send_mail)>("network", "samovar_send_mail")(mail, server, options);
}

std::unique_ptr<FileServer> open_file_server(const FileServerAddress& address, const NetworkOptions& options) {
  std::unique_ptr<FileServer> server;
  module_function<decltype(samovar_open_file_server)>("network", "samovar_open_file_server")(address, options, server);
  return server;
}

void require_plain_name(std::string_view name) {
  // A backslash parts folders on Windows servers, and in the names of result files.
  const bool is_odd =
      std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == '/' || byte == '\\'; });
  if (is_odd || name.empty() || name == "." || name == "..") {
    throw UserError("{:?} is not the name of a file in the folder", name);
  }
}

std::string remote_path(std::string_view folder, std::string_view path) {
  if (folder.empty() || path.starts_with('/')) return std::string(path);
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

std::string encoded_as(std::string_view encoding, std::string_view text) {
  if (meta::Recoder::is_utf8(encoding)) return std::string(text);
  std::string bytes;
  if (meta::Recoder("UTF-8", encoding).recode(text, bytes) != meta::Recoder::Outcome::done) {
    throw UserError("the encoding {} lacks the character '{:.1}'", encoding, text);
  }
  return bytes;
}

std::string revealed(std::string_view setting, const Variables& variables) {
  const std::string seed = variables.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or("");
  return meta::deobfuscate(variables.expand(meta::deobfuscate(setting, seed)), seed);
}

int port_number(std::string_view text, int otherwise) {
  text = meta::trimmed(text);
  const auto port = text.empty() ? std::optional<std::uint16_t>(0) : meta::parse_integer<std::uint16_t>(text);
  if (!port) throw UserError("'{}' is not the number of a port", text);
  return *port == 0 ? otherwise : *port;
}

Proxy java_proxy(std::string_view url, const Variables& variables) {
  const bool is_secure = meta::equal_ignoring_ascii_case(meta::trimmed(url).substr(0, 6), "https:");
  const std::string host = value_of(is_secure ? "https.proxyHost" : "http.proxyHost", variables);
  if (host.empty()) return {};
  return {
      .host = host,
      .port = port_number(value_of(is_secure ? "https.proxyPort" : "http.proxyPort", variables), is_secure ? 443 : 80),
      .exceptions = variables.get("http.nonProxyHosts").value_or("localhost|127.*|[::1]")};
}

}  // namespace samovar::engine
