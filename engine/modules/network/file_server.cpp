#include <algorithm>
#include <set>

#include "engine/files/memory_file.h"
#include "engine/modules/network/transfer.h"
#include "engine/modules/network/trust.h"
#include "engine/runtime/child_process.h"
#include "engine/value/regex.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = meta::split(text, '\n');
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  std::erase(lines, "");
  return lines;
}

/// What FTP and SFTP have in common.
class CurlFileServer : public FileServer {
 public:
  std::vector<std::string> list(const std::string& folder) final {
    // The long listing has no fixed form, so it only says which of the exact names are folders.
    static const Regex folder_line(
        R"((?:d\S{9,}\s+\S+\s+\S+.*?\s\d+\s+)"  // Unix: mode, links, owner, group and size,
        R"((?:\d*[^\s\d]\S*\s+\d{1,2}|\d{4}-\d\d-\d\d)\s+(?:\d{1,2}:\d\d|\d{4}) )"  // and the date.
        R"(|\d[-\d/]+\s+[\d:]+ ?(?:[AP]M)?\s+<DIR>\s+)(.+))");                      // Windows.
    std::set<std::string, std::less<>> folders{".", ".."};
    bool has_files = false;
    const std::string details = output_as_text(listing(folder, false));
    for (const std::string_view line : lines_of(details)) {
      if (Regex::Groups groups; folder_line.find(line, groups)) {
        folders.emplace(groups[1]);
      } else {
        has_files = has_files || !line.starts_with("total ");
      }
    }
    // Some servers refuse to list no names.
    if (!has_files) return {};
    std::set<std::string> names;
    const std::string short_listing = listing(folder, true);
    for (std::string_view name : lines_of(short_listing)) {
      if (name.starts_with("./")) name.remove_prefix(2);
      if (!folders.contains(output_as_text(name)) && !name.ends_with('/')) names.emplace(name);
    }
    return {names.begin(), names.end()};
  }

  void create_folder(const std::string& folder) final {
    std::string_view path = folder;
    while (path.ends_with('/')) path.remove_suffix(1);
    if (path.empty() || has_folder(folder)) return;
    const std::string parent(path.substr(0, path.rfind('/') + 1));
    create_folder(parent);
    make_folder(parent, std::string(path.substr(parent.size())));
  }

  void get(const std::string& folder, const std::string& name, const ByteSink& sink) final {
    begin_on_file(folder, name);
    std::uint64_t size = 0;
    transfer_.hooks().body = [&](std::string_view bytes) {
      size += bytes.size();
      if (const std::uint64_t limit = transfer_.options().max_file_bytes; size > limit) {
        throw UserError("{} is larger than the limit of {} MiB", name, limit >> 20);
      }
      require_fit_for_mode(bytes, name);
      sink(bytes);
    };
    perform("get", remote_path(folder, name));
  }

  void put(const std::string& folder, const std::string& name, const ByteStore& bytes) final {
    begin_on_file(folder, name);
    transfer_.set(CURLOPT_UPLOAD, 1L);
    if (address_.is_text) {
      send_as_text(bytes, name);
    } else {
      transfer_.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(bytes.size()));
      transfer_.send(bytes);
    }
    // An SFTP server may tell of a failed write only on closing, of which libcurl makes no more than a remark.
    transfer_.hooks().note = [&](std::string_view note) {
      if (note.starts_with("Failed to close")) throw UserError("{} did not confirm that it has stored {}", peer_, name);
    };
    perform("put", remote_path(folder, name));
  }

 protected:
  CurlFileServer(const FileServerAddress& address, const NetworkOptions& options)
      : address_(address), peer_(authority(address.host, address.port)), transfer_(options) {}

  /// Starts a call about a file or, with no name, a folder.
  virtual void begin(const std::string& folder, const std::string& name) = 0;
  virtual void make_folder(const std::string& parent, const std::string& name) = 0;
  virtual std::string explain(CURLcode code) const { return transfer_.explain(code); }

  void require_success(CURLcode code, std::string_view verb, std::string_view path) const {
    if (code == CURLE_OK) return;
    throw UserError("cannot {} {} on {}: {}", verb, path.empty() ? "the home folder" : path, peer_, explain(code));
  }
  void perform(std::string_view verb, std::string_view path) { require_success(transfer_.perform(), verb, path); }

  /// `option` says when libcurl sends them.
  void run_commands(const std::string& folder, CURLoption option, const std::vector<std::string>& commands,
                    std::string_view verb, const std::string& name) {
    begin(folder, "");
    Lines lines;
    for (const std::string& command : commands) lines.add(encoded_as(address_.encoding, command));
    transfer_.set(CURLOPT_NOBODY, 1L);
    transfer_.set(option, lines.get());
    perform(verb, remote_path(folder, name));
  }

  std::string in_url(const std::string& path, std::string_view kept) const {
    require_one_line(path, "the name of a remote folder");
    return meta::percent_encoded(encoded_as(address_.encoding, path), kept);
  }

  const FileServerAddress& address() const { return address_; }
  const std::string& peer() const { return peer_; }
  Transfer& transfer() { return transfer_; }

 private:
  void begin_on_file(const std::string& folder, const std::string& name) {
    require_plain_name(name);
    begin(folder, name);
    transfer_.set(CURLOPT_TRANSFERTEXT, static_cast<long>(address_.is_text));
    // SFTP has only as much under way as a buffer holds.
    constexpr long buffer_bytes = 512 << 10;
    transfer_.set(CURLOPT_BUFFERSIZE, buffer_bytes);
    transfer_.set(CURLOPT_UPLOAD_BUFFERSIZE, buffer_bytes);
  }

  std::string listing(const std::string& folder, bool names_only) {
    begin(folder, "");
    transfer_.set(CURLOPT_DIRLISTONLY, static_cast<long>(names_only));
    std::string bytes;
    transfer_.hooks().body = [&](std::string_view piece) {
      bytes += piece;
      if (bytes.size() <= max_answer_bytes) return;
      throw UserError("{} lists more than the limit of {} MiB", peer_, max_answer_bytes >> 20);
    };
    perform("list", folder);
    if (meta::Recoder::is_utf8(address_.encoding)) return bytes;
    std::string text;
    if (std::string_view rest = bytes;
        meta::Recoder(address_.encoding, "UTF-8").recode(rest, text) != meta::Recoder::Outcome::done) {
      throw UserError("{} lists a name that is not in the encoding {}", peer_, address_.encoding);
    }
    return text;
  }

  void require_fit_for_mode(std::string_view bytes, std::string_view name) const {
    if (address_.is_text && bytes.find('\0') != std::string_view::npos) {
      throw UserError("{} is not text, and would be damaged on the way: turn on binary mode", name);
    }
  }

  /// libcurl puts a CR before each LF, so those that have one lose it here.
  void send_as_text(const ByteStore& bytes, std::string_view name) {
    std::string piece(std::size_t{256} << 10, '\0');
    for (std::uint64_t at = 0; at < bytes.size() && !transfer_.options().stop.stop_requested(); at += piece.size()) {
      require_fit_for_mode({piece.data(), bytes.read_at(at, piece.data(), piece.size())}, name);
    }
    transfer_.hooks().read = [&bytes, offset = std::uint64_t{0}](char* buffer, std::size_t room) mutable {
      std::string ahead(room + 1, '\0');
      const std::size_t size = std::min(room, bytes.read_at(offset, ahead.data(), ahead.size()));
      offset += size;
      std::size_t kept = 0;
      for (std::size_t at = 0; at < size; ++at) {
        if (ahead[at] != '\r' || ahead[at + 1] != '\n') buffer[kept++] = ahead[at];
      }
      return kept;
    };
  }

  FileServerAddress address_;
  std::string peer_;
  Transfer transfer_;
};

class FtpServer final : public CurlFileServer {
 public:
  FtpServer(const FileServerAddress& address, const NetworkOptions& options) : CurlFileServer(address, options) {}

  bool has_folder(const std::string& folder) override {
    begin(folder, "");
    transfer().set(CURLOPT_NOBODY, 1L);
    const CURLcode code = transfer().perform();
    if (code != CURLE_REMOTE_ACCESS_DENIED) require_success(code, "find", folder);
    return code == CURLE_OK;
  }

  void remove(const std::string& folder, const std::string& name) override {
    require_plain_name(name);
    run_commands(folder, CURLOPT_POSTQUOTE, {"DELE " + name}, "delete", name);
  }

  void move(const std::string& folder, const std::string& name, const std::string& target) override {
    require_plain_name(name);
    run_commands(folder, CURLOPT_POSTQUOTE, {"RNFR " + name, "RNTO " + remote_path(target, name)}, "move", name);
  }

 private:
  void begin(const std::string& folder, const std::string& name) override {
    const std::string path = (folder.empty() ? "" : in_url(folder, "") + "/") + in_url(name, "");
    transfer().begin(fmt::format("{}://{}/{}", address().tls == Tls::from_start ? "ftps" : "ftp", peer(), path), peer(),
                     address().proxy);
    if (address().tls != Tls::none) transfer().require_tls();
    transfer().log_in(address().login);
    transfer().set(CURLOPT_PATH_AS_IS, 1L);
    transfer().set(CURLOPT_FTP_FILEMETHOD, static_cast<long>(CURLFTPMETHOD_SINGLECWD));
    transfer().set(CURLOPT_SERVER_RESPONSE_TIMEOUT, (transfer().options().silence_limit.count() / 1000) + 2);
    if (address().is_active) transfer().set(CURLOPT_FTPPORT, "-");
  }

  void make_folder(const std::string& parent, const std::string& name) override {
    run_commands(parent, CURLOPT_POSTQUOTE, {"MKD " + name}, "create", name);
  }
};

class SftpServer final : public CurlFileServer {
 public:
  SftpServer(const FileServerAddress& address, const NetworkOptions& options)
      : CurlFileServer(address, options),
        known_(meta::trimmed(address.host), address.port, options),
        known_keys_(known_.lines()) {
    if (address.login.user.empty()) throw UserError("no user is named for {}", peer());
    if (address.key_file) private_key_.emplace(options.read(*address.key_file));
  }

  bool has_folder(const std::string& folder) override {
    // Asking for its time works on a folder that may not be listed.
    begin(folder, "");
    transfer().set(CURLOPT_NOBODY, 1L);
    transfer().set(CURLOPT_FILETIME, 1L);
    perform("find", folder);
    return transfer().get<curl_off_t>(CURLINFO_FILETIME_T) >= 0;
  }

  void remove(const std::string& folder, const std::string& name) override {
    require_plain_name(name);
    run_commands(folder, CURLOPT_QUOTE, {"rm " + quoted(folder, name)}, "delete", name);
  }

  void move(const std::string& folder, const std::string& name, const std::string& target) override {
    require_plain_name(name);
    const std::string command =
        fmt::format("rename {} {}", quoted(folder, name), quoted(remote_path(folder, target), name));
    run_commands(folder, CURLOPT_QUOTE, {command}, "move", name);
  }

 private:
  static std::string quoted(const std::string& folder, const std::string& name) {
    std::string word = "\"";
    for (const char letter : remote_path(folder, name)) {
      if (letter == '"' || letter == '\\') word += '\\';
      word += letter;
    }
    return word + '"';
  }

  void begin(const std::string& folder, const std::string& name) override {
    const std::string path = in_url(remote_path(folder, name), "/");
    transfer().begin(fmt::format("sftp://{}{}{}", peer(), path.starts_with('/') ? "" : "/~/", path), peer(),
                     address().proxy);
    transfer().log_in(address().login);
    transfer().set(CURLOPT_PATH_AS_IS, 1L);
    transfer().set(CURLOPT_SSH_COMPRESSION, static_cast<long>(address().compresses));

    const curl_sshkeycallback check_key = [](CURL*, const curl_khkey*, const curl_khkey* offered, curl_khmatch match,
                                             void* refused) -> int {
      if (match == CURLKHMATCH_OK) return CURLKHSTAT_FINE;
      static_cast<std::string*>(refused)->assign(offered->key, offered->len);
      return CURLKHSTAT_REJECT;
    };
    transfer().set(CURLOPT_SSH_KNOWNHOSTS, known_keys_.path().c_str());
    transfer().set(CURLOPT_SSH_KEYFUNCTION, check_key);
    transfer().set(CURLOPT_SSH_KEYDATA, &refused_key_);

    long methods =
        !private_key_ || !address().login.password.empty() ? CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD : 0;
    if (private_key_) {
      methods |= CURLSSH_AUTH_PUBLICKEY;
      transfer().set(CURLOPT_SSH_PRIVATE_KEYFILE, private_key_->path().c_str());
      transfer().set(CURLOPT_KEYPASSWD, address().key_password.c_str());
    }
    transfer().set(CURLOPT_SSH_AUTH_TYPES, methods);
  }

  void make_folder(const std::string& parent, const std::string& name) override {
    run_commands(parent, CURLOPT_QUOTE, {"mkdir " + quoted(parent, name)}, "create", name);
  }

  std::string explain(CURLcode code) const override {
    if (code == CURLE_PEER_FAILED_VERIFICATION && !refused_key_.empty()) return known_.explain_refusal(refused_key_);
    std::string text = CurlFileServer::explain(code);
    if (code == CURLE_LOGIN_DENIED && private_key_) {
      text +=
          ". Check the key's passphrase. An RSA key needs a server that still accepts ssh-rsa; Ed25519 and ECDSA keys "
          "do not";
    }
    if (code == CURLE_FAILED_INIT && known_.lines().find(" ssh-rsa ") != std::string::npos) {
      text += ". The server may no longer accept ssh-rsa: add its Ed25519 or ECDSA host key to known_hosts";
    }
    return text;
  }

  KnownHost known_;
  MemoryFile known_keys_;
  std::optional<MemoryFile> private_key_;
  std::string refused_key_;
};

}  // namespace

void samovar_open_file_server(const FileServerAddress& address, const NetworkOptions& options,
                              std::unique_ptr<FileServer>& server) {
  if (address.is_sftp) {
    server = std::make_unique<SftpServer>(address, options);
  } else {
    server = std::make_unique<FtpServer>(address, options);
  }
}

}  // namespace samovar::engine
