#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/byte_source.h"
#include "engine/runtime/location.h"
#include "meta/catalog.h"

/// The one way to HTTP, mail and file servers; docs/network.md says what it guarantees. The work is done by the module
/// `network`, on libcurl. Failures, and a stop, are UserErrors that name the host, and never a password or the rest of
/// a URL. Each object is for one thread.
namespace samovar::engine {

/// Of an answer that is held in memory.
constexpr std::size_t max_answer_bytes = std::size_t{256} << 20;

/// Whom to trust and how long to wait.
struct NetworkOptions {
  /// What a run's variables say. `repository`, which may be null, holds the files that are not this machine's.
  static NetworkOptions from(const Variables& variables, const meta::Catalog* repository, std::stop_token stop);

  /// Throws if it is not there.
  std::string read(const Location& file) const;

  std::stop_token stop;
  std::chrono::milliseconds connect_limit = std::chrono::minutes(1);
  std::chrono::milliseconds silence_limit = std::chrono::minutes(5);
  std::chrono::milliseconds call_limit = std::chrono::hours(6);
  std::uint64_t max_file_bytes = std::uint64_t{64} << 30;

  std::optional<Location> ca_file;      ///< Trusted beside the system's authorities.
  std::optional<Location> trust_store;  ///< Trusted instead of them.
  std::string trust_store_password;
  std::vector<Location> known_hosts;  ///< The first is the one to add to.
  const meta::Catalog* repository = nullptr;
};

struct Login {
  std::string user;
  std::string password;
};

struct Proxy {
  std::string host;  ///< Empty for none.
  int port = 0;
  Login login;
  bool is_socks = false;
  std::string exceptions;  ///< For HTTP: hosts that are reached directly, as in `localhost|*.example.com`.
};

using ByteSink = std::function<void(std::string_view)>;

struct Header {
  std::string name;
  std::string value;
};

/// The value of the first with this name in any letter case, or null.
const std::string* find_header(const std::vector<Header>& headers, std::string_view name);

struct HttpRequest {
  std::string url;
  std::string method = "GET";
  std::vector<Header> headers;
  std::shared_ptr<const ByteStore> body;
  Login login;
  bool offers_login = false;  ///< Sends it at once, as Basic, without waiting to be asked.
  Proxy proxy;
  /// Makes an error of any status but 2xx, and follows a redirect after a POST too.
  bool must_succeed = false;
  /// Takes a 2xx answer's bytes as they were sent, in place of the response's `body`.
  ByteSink sink;
  std::size_t max_body_bytes = max_answer_bytes;
};

struct HttpResponse {
  int status = 0;
  std::vector<Header> headers;
  std::string body;
  std::string host;  ///< Who answered, for messages.
};

/// Keeps its connections open between requests.
class HttpClient {
 public:
  virtual ~HttpClient() = default;

  virtual HttpResponse send(const HttpRequest& request) = 0;
};

enum class Tls { none, upgrade, from_start };

struct MailServer {
  std::string host;
  int port = 25;
  Tls tls = Tls::none;
  Login login;
};

struct Attachment {
  std::string name;
  std::string bytes;
  std::string content_id;  ///< Of an image that the text refers to.
};

/// Addresses are parted by blanks, commas or semicolons, and may be written as `Ana <ana@example.com>`.
struct Mail {
  std::string sender;
  std::string sender_name;
  std::string reply_to;
  std::string to;
  std::string copy_to;
  std::string blind_copy_to;
  std::string subject;
  std::string text;
  bool is_html = false;
  std::string encoding;  ///< To send the text in, if it has all the characters. Otherwise UTF-8.
  std::vector<Header> headers;
  std::vector<Attachment> attachments;
};

struct FileServerAddress {
  bool is_sftp = false;
  std::string host;
  int port = 0;
  Login login;
  Proxy proxy;

  std::optional<Location> key_file;
  std::string key_password;
  bool compresses = false;

  Tls tls = Tls::none;
  bool is_active = false;
  bool is_text = false;  ///< Line ends are converted.
  std::string encoding;  ///< Of names.
};

/// An FTP or SFTP server, connected on first use. A folder is absolute, or starts from the user's home. A name is that
/// of a file in it: one that could lead elsewhere is refused.
class FileServer {
 public:
  virtual ~FileServer() = default;

  /// Without the folders, and sorted.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  virtual bool has_folder(const std::string& folder) = 0;
  /// With the folders above it, unless it is there.
  virtual void create_folder(const std::string& folder) = 0;

  virtual void get(const std::string& folder, const std::string& name, const ByteSink& sink) = 0;
  /// Returns when the server has confirmed it.
  virtual void put(const std::string& folder, const std::string& name, const ByteStore& bytes) = 0;
  virtual void remove(const std::string& folder, const std::string& name) = 0;
  /// `target` is a folder that is absolute, or starts from `folder`.
  virtual void move(const std::string& folder, const std::string& name, const std::string& target) = 0;
};

std::unique_ptr<HttpClient> open_http(const NetworkOptions& options);
/// If the server refuses one recipient, none gets it.
void send_mail(const Mail& mail, const MailServer& server, const NetworkOptions& options);
std::unique_ptr<FileServer> open_file_server(const FileServerAddress& address, const NetworkOptions& options);

/// Throws unless this is the name of a file, with no folder in it.
void require_plain_name(std::string_view name);
/// `path` itself if it is absolute.
std::string remote_path(std::string_view folder, std::string_view path);
/// UTF-8 text in another encoding.
std::string encoded_as(std::string_view encoding, std::string_view text);

/// A password's setting, with its variables replaced and any `Encrypted` undone.
std::string revealed(std::string_view setting, const Variables& variables);
/// `otherwise` is for an empty text, or 0.
int port_number(std::string_view text, int otherwise);
/// What Java's `http.proxyHost`, `https.proxyHost` and their kin say for this URL.
Proxy java_proxy(std::string_view url, const Variables& variables);

/// What the module exports.
extern "C" {
void samovar_open_http(const NetworkOptions& options, std::unique_ptr<HttpClient>& client);
void samovar_send_mail(const Mail& mail, const MailServer& server, const NetworkOptions& options);
void samovar_open_file_server(const FileServerAddress& address, const NetworkOptions& options,
                              std::unique_ptr<FileServer>& server);
}

}  // namespace samovar::engine
