#include "engine/modules/network/transfer.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/socket.h>

#include "engine/modules/network/trust.h"
#include "engine/runtime/child_process.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

Transfer& transfer_at(void* pointer) { return *static_cast<Transfer*>(pointer); }

double in_seconds(std::chrono::milliseconds time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

void require_one_line(std::string_view text, std::string_view what) {
  if (text.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos) {
    throw UserError("{} holds a line break or a NUL", what);
  }
}

std::string authority(std::string_view host, int port) {
  host = meta::trimmed(host);
  if (host.empty()) throw UserError("no server is named");
  const auto colons = std::ranges::count(host, ':');
  const auto is_odd = [](unsigned char byte) {
    return byte <= ' ' || std::string_view("/\\@?#").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  // It may be a whole URL, with a password in it.
  if (colons == 1 || std::ranges::any_of(host, is_odd)) {
    throw UserError("the server must be a bare host name or address, with no scheme, user, port or path");
  }
  return colons > 1 && !host.starts_with('[') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

void Lines::add(const std::string& line) {
  require_one_line(line, "a header or a command");
  curl_slist* longer = curl_slist_append(list_.get(), line.c_str());
  if (longer == nullptr) throw std::bad_alloc();
  if (!list_) list_.reset(longer);
}

Transfer::Transfer(NetworkOptions options) : options_(std::move(options)), curl_(curl_easy_init(), curl_easy_cleanup) {
  if (!curl_) throw std::runtime_error("libcurl cannot start");
}

Transfer::~Transfer() {
  // libcurl says goodbye to FTP and mail servers, and nothing could stop it waiting for their answer.
  if (const auto socket = get<curl_socket_t>(CURLINFO_ACTIVESOCKET); socket > 0) shutdown(socket, SHUT_RD);
  curl_easy_reset(curl_.get());
}

void Transfer::begin(const std::string& url, std::string peer, const Proxy& proxy) {
  curl_easy_reset(curl_.get());
  peer_ = std::move(peer);
  hooks_ = {};
  password_.clear();
  uses_tls_ = false;
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, url.substr(0, url.find(':')).c_str());
  set(CURLOPT_ERRORBUFFER, reason_.data());
  set(CURLOPT_NOSIGNAL, 1L);
  // A lookup of a name that hangs is left behind.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_CONNECTTIMEOUT_MS, options_.connect_limit.count());
  set(CURLOPT_TIMEOUT_MS, options_.call_limit.count());
  connect_callbacks();

  // Empty texts overrule the environment's `http_proxy` and `no_proxy`, which Kettle does not read.
  set(CURLOPT_PROXY, proxy.host.empty() ? "" : authority(proxy.host, proxy.port).c_str());
  set(CURLOPT_NOPROXY, "");
  if (proxy.host.empty()) return;
  set(CURLOPT_PROXYTYPE, static_cast<long>(proxy.is_socks ? CURLPROXY_SOCKS5_HOSTNAME : CURLPROXY_HTTP));
  set(CURLOPT_HTTPPROXYTUNNEL, static_cast<long>(!proxy.is_socks && !url.starts_with("http:")));
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (proxy.login.user.empty()) return;
  set(CURLOPT_PROXYUSERNAME, proxy.login.user.c_str());
  set(CURLOPT_PROXYPASSWORD, proxy.login.password.c_str());
}

void Transfer::connect_callbacks() {
  const curl_write_callback body = [](char* bytes, std::size_t, std::size_t size, void* self) {
    Transfer& transfer = transfer_at(self);
    return !transfer.hooks_.body || transfer.guard([&] { transfer.hooks_.body({bytes, size}); }) ? size : 0;
  };
  const curl_write_callback header = [](char* bytes, std::size_t, std::size_t size, void* self) {
    Transfer& transfer = transfer_at(self);
    return !transfer.hooks_.header || transfer.guard([&] { transfer.hooks_.header({bytes, size}); }) ? size : 0;
  };
  const curl_read_callback read = [](char* bytes, std::size_t, std::size_t size, void* self) {
    Transfer& transfer = transfer_at(self);
    std::size_t count = CURL_READFUNC_ABORT;
    transfer.guard([&] { count = transfer.hooks_.read(bytes, size); });
    return count;
  };
  const curl_seek_callback seek = [](void* self, curl_off_t offset, int) {
    transfer_at(self).sent_ = offset;
    return CURL_SEEKFUNC_OK;
  };
  const curl_prereq_callback before_request = [](void* self, char*, char*, int, int) {
    Transfer& transfer = transfer_at(self);
    const bool goes_on = !transfer.hooks_.before_request || transfer.guard(transfer.hooks_.before_request);
    return goes_on ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
  };
  const curl_xferinfo_callback progress = [](void* self, curl_off_t, curl_off_t got, curl_off_t, curl_off_t sent) {
    Transfer& transfer = transfer_at(self);
    try {
      transfer.watch(got + sent);
    } catch (const UserError&) {
      if (!transfer.failure_) transfer.failure_ = std::current_exception();
    }
    return static_cast<int>(static_cast<bool>(transfer.failure_));
  };
  const curl_debug_callback debug = [](CURL*, curl_infotype kind, char* bytes, std::size_t size, void* self) {
    transfer_at(self).overhear(kind, {bytes, size});
    return 0;
  };
  const curl_sockopt_callback keep_from_children = [](void*, curl_socket_t socket, curlsocktype) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
  };
  set(CURLOPT_WRITEFUNCTION, body);
  set(CURLOPT_HEADERFUNCTION, header);
  set(CURLOPT_READFUNCTION, read);
  set(CURLOPT_SEEKFUNCTION, seek);
  set(CURLOPT_PREREQFUNCTION, before_request);
  set(CURLOPT_XFERINFOFUNCTION, progress);
  set(CURLOPT_DEBUGFUNCTION, debug);
  set(CURLOPT_SOCKOPTFUNCTION, keep_from_children);
  for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA,
                                CURLOPT_PREREQDATA, CURLOPT_XFERINFODATA, CURLOPT_DEBUGDATA}) {
    set(data, this);
  }
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_VERBOSE, 1L);
}

bool Transfer::guard(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
    return false;
  }
  last_heard_ = Clock::now();
  return true;
}

void Transfer::watch(curl_off_t bytes_moved) {
  if (options_.stop.stop_requested()) throw UserError("stopped while talking to {}", peer_);
  if (std::exchange(bytes_moved_, bytes_moved) != bytes_moved) last_heard_ = Clock::now();
  if (Clock::now() - last_heard_ > options_.silence_limit) {
    throw UserError("{} has been silent for the limit of {} seconds", peer_, in_seconds(options_.silence_limit));
  }
}

void Transfer::overhear(curl_infotype kind, std::string_view text) {
  if (kind == CURLINFO_TEXT && hooks_.note) guard([&] { hooks_.note(text); });
  if (kind != CURLINFO_HEADER_IN) return;
  last_heard_ = Clock::now();
  // The last reply of FTP or SMTP, if it says no. What follows a refusal is only the answer to QUIT.
  const int code = meta::parse_integer<int>(text.substr(0, 3)).value_or(0);
  if (code >= 400) refusal_ = meta::trimmed(text);
  if (code > 0 && code < 400 && code != 221) refusal_.clear();
}

void Transfer::log_in(const Login& login) {
  if (login.user.empty()) return;
  require_one_line(login.user, "the user's name");
  require_one_line(login.password, "the password");
  password_ = login.password;
  set(CURLOPT_USERNAME, login.user.c_str());
  set(CURLOPT_PASSWORD, login.password.c_str());
}

void Transfer::require_tls() {
  uses_tls_ = true;
  set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
  if (!authorities_) authorities_ = trusted_certificates(options_);
  if (authorities_->empty()) return;
  // This replaces the system's file of authorities. Its folder of them still counts, unless that is taken away too.
  curl_blob certificates{authorities_->data(), authorities_->size(), CURL_BLOB_NOCOPY};
  set(CURLOPT_CAINFO_BLOB, &certificates);
  if (options_.trust_store) set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
}

void Transfer::send(const ByteStore& bytes) {
  sent_ = 0;
  hooks_.read = [this, &bytes, total = bytes.size()](char* buffer, std::size_t room) {
    const std::size_t wanted = std::min<std::uint64_t>(room, total - sent_);
    if (bytes.read_at(sent_, buffer, wanted) != wanted) throw UserError("the file shrank while it was being sent");
    sent_ += wanted;
    return wanted;
  };
}

CURLcode Transfer::perform() {
  refusal_.clear();
  failure_ = nullptr;
  last_heard_ = Clock::now();
  watch(0);
  const CURLcode code = curl_easy_perform(curl_.get());
  if (failure_) std::rethrow_exception(failure_);
  return code;
}

std::string Transfer::explain(CURLcode code) const {
  std::string text = reason_.front() != '\0' ? reason_.data() : curl_easy_strerror(code);
  // A server may repeat a command that it does not know.
  if (!refusal_.empty() && (password_.empty() || refusal_.find(password_) == std::string::npos)) {
    text += fmt::format("; the server says {:?}", output_as_text(refusal_.substr(0, 300)));
  }
  if (code != CURLE_PEER_FAILED_VERIFICATION || !uses_tls_) return text;
  return text +
         ". The certificate must name this host and come from a trusted authority. To trust a private authority or a "
         "self-signed certificate, save it as PEM and set SAMOVAR_CA_FILE to that file in kettle.properties";
}

}  // namespace samovar::engine
