#include <algorithm>

#include <fnmatch.h>

#include "engine/modules/network/transfer.h"
#include "engine/runtime/version.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

constexpr int max_redirects = 20;
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view each) { return meta::equal_ignoring_ascii_case(each, name); });
}

bool is_token(std::string_view text) { return !text.empty() && meta::percent_encoded(text, "!#$&'*+-.^_`|~") == text; }

struct Url {
  explicit Url(std::string_view written) {
    written = meta::trimmed(written);
    require_one_line(written, "the URL");
    // What is no ASCII in the path and query travels as UTF-8, and in the host is left to libcurl.
    const std::size_t path = std::min(written.find_first_of("/?", written.find("//") + 2), written.size());
    const std::string whole = std::string(written.substr(0, path)) +
                              meta::percent_encoded(written.substr(path), "!#$%&'()*+,-./:;=?@[]^_{|}~");
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
    curl_url_set(parts.get(), CURLUPART_URL, whole.c_str(), 0);
    const auto part = [&](CURLUPart which, unsigned flags) {
      char* found = nullptr;
      curl_url_get(parts.get(), which, &found, flags);
      const std::unique_ptr<char, decltype(&curl_free)> owned(found, curl_free);
      return std::string(owned ? owned.get() : "");
    };
    scheme = part(CURLUPART_SCHEME, 0);
    host = part(CURLUPART_HOST, 0);
    port = part(CURLUPART_PORT, CURLU_DEFAULT_PORT);
    text = part(CURLUPART_URL, 0);
  }

  bool is_http() const { return (scheme == "http" || scheme == "https") && !host.empty() && !text.empty(); }
  /// Whether what was meant for this one may go to `next`: the same server, or its own secure port.
  bool vouches_for(const Url& next) const {
    const bool is_upgrade = scheme == "http" && port == "80" && next.scheme == "https" && next.port == "443";
    return meta::equal_ignoring_ascii_case(host, next.host) &&
           (is_upgrade || (scheme == next.scheme && port == next.port));
  }

  std::string text;
  std::string scheme;
  std::string host;
  std::string port;
};

Proxy proxy_for(const Url& url, const Proxy& proxy) {
  for (const std::string_view pattern : meta::split(proxy.exceptions, '|')) {
    const std::string glob(meta::trimmed(pattern));
    if (glob == url.host || fnmatch(glob.c_str(), url.host.c_str(), FNM_CASEFOLD) == 0) return {};
  }
  return proxy;
}

Lines header_lines(const HttpRequest& request) {
  Lines lines;
  for (const auto& [name, written] : request.headers) {
    if (!is_token(name)) throw UserError("{:?} is not the name of a header", name);
    const std::string_view value = meta::trimmed(written);
    require_one_line(value, fmt::format("the header {}", name));
    // A wrong length would let the body pass for another request.
    if (is_any_of(name, {"Content-Length", "Transfer-Encoding"})) continue;
    lines.add(value.empty() ? name + ";" : fmt::format("{}: {}", name, value));
  }
  // These take away libcurl's own.
  for (const std::string name : {"Expect", "Content-Type"}) {
    if (find_header(request.headers, name) == nullptr) lines.add(name + ":");
  }
  return lines;
}

void take_header(std::string_view line, HttpResponse& response) {
  if (line.starts_with("HTTP/")) {
    // Only the last answer counts: a challenge or a `100 Continue` may come first.
    response.headers.clear();
    response.status = meta::parse_integer<int>(line.substr(line.find(' ') + 1, 3)).value_or(0);
  } else if (line.find_first_of(" \t") == 0 && !response.headers.empty()) {
    response.headers.back().value += fmt::format(" {}", meta::trimmed(line));
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    response.headers.push_back(
        {std::string(line.substr(0, colon)), std::string(meta::trimmed(line.substr(colon + 1)))});
  }
}

bool is_success(int status) { return status / 100 == 2; }

/// Makes `request` the one that a redirect asks for. False if the redirect is itself the answer.
bool redirect(HttpRequest& request, int status, bool is_same_server) {
  const bool keeps_method = status == 307 || status == 308;
  if (!keeps_method && (status < 301 || status > 303)) return false;
  if (request.method != "GET" && request.method != "HEAD") {
    if (status != 303 && !request.must_succeed) return false;
    if (keeps_method) return is_same_server;
    request.method = "GET";
    request.body = nullptr;
    std::erase_if(request.headers, [](const Header& header) { return is_any_of(header.name, {"Content-Type"}); });
  }
  if (is_same_server) return true;
  // Any header of the user's may hold a key.
  request.login = {};
  std::erase_if(request.headers, [](const Header& header) {
    return !is_any_of(header.name, {"Accept", "Accept-Language", "User-Agent"});
  });
  return true;
}

class CurlHttpClient final : public HttpClient {
 public:
  explicit CurlHttpClient(const NetworkOptions& options) : transfer_(options) {}

  HttpResponse send(const HttpRequest& first) override {
    HttpRequest request = first;
    Url url(request.url);
    if (!url.is_http()) throw UserError("the value is not an http: or https: URL");
    transfer_.set(CURLOPT_COOKIELIST, "ALL");
    for (int redirects = 0;; ++redirects) {
      HttpResponse response = exchange(request, url);
      const char* location = transfer_.get<char*>(CURLINFO_REDIRECT_URL);
      const Url next(location != nullptr ? location : "");
      if (location == nullptr || !redirect(request, response.status, url.vouches_for(next))) {
        if (!request.must_succeed || is_success(response.status)) return response;
        throw UserError("{} answers with the status {}", url.host, response.status);
      }
      if (!next.is_http()) throw UserError("{} redirects to what is not an http: or https: URL", url.host);
      if (url.scheme == "https" && next.scheme == "http")
        throw UserError("{} redirects from https: to http:", url.host);
      if (redirects == max_redirects) throw UserError("{} redirects more than {} times", url.host, max_redirects);
      url = next;
    }
  }

 private:
  void prepare(const HttpRequest& request, const Url& url) {
    if (!is_token(request.method)) throw UserError("{:?} is not an HTTP method", request.method);
    transfer_.begin(url.text, url.host, proxy_for(url, request.proxy));
    if (url.scheme == "https") transfer_.require_tls();
    transfer_.log_in(request.login);
    const bool waits_to_be_asked = !request.offers_login && !request.login.user.empty();
    transfer_.set(CURLOPT_HTTPAUTH,
                  waits_to_be_asked ? CURLAUTH_BASIC | CURLAUTH_DIGEST | CURLAUTH_NTLM : CURLAUTH_BASIC);
    // HTTP/2 would change the letter case of the headers' names.
    transfer_.set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    // Servers drop idle connections after a few seconds, and a POST that meets one cannot be repeated.
    transfer_.set(CURLOPT_MAXAGE_CONN, 1L);
    transfer_.set(CURLOPT_USERAGENT, fmt::format("Samovar/{}", samovar_version()).c_str());
    // This turns cookies on. CURLOPT_COOKIEFILE would too, but libcurl 7.88 leaks its name at each reset.
    if (find_header(request.headers, "Cookie") == nullptr) transfer_.set(CURLOPT_COOKIELIST, "");
    if (!request.sink) transfer_.set(CURLOPT_ACCEPT_ENCODING, "gzip, deflate");
    if (request.body) {
      transfer_.set(CURLOPT_POST, 1L);
      transfer_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      transfer_.send(*request.body);
    }
    if (request.method == "HEAD") transfer_.set(CURLOPT_NOBODY, 1L);
    transfer_.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }

  HttpResponse exchange(const HttpRequest& request, const Url& url) {
    prepare(request, url);
    const Lines headers = header_lines(request);
    transfer_.set(CURLOPT_HTTPHEADER, headers.get());

    HttpResponse response{.host = url.host};
    std::uint64_t header_bytes = 0;
    std::uint64_t body_bytes = 0;
    bool awaits_answer = false;
    transfer_.hooks().before_request = [&] {
      if (std::exchange(awaits_answer, true) && (request.method == "POST" || request.method == "PATCH")) {
        throw UserError("{} hung up without an answer; the {} is not repeated, as it may have been carried out",
                        url.host, request.method);
      }
    };
    transfer_.hooks().header = [&](std::string_view line) {
      awaits_answer = false;
      header_bytes += line.size();
      if (header_bytes > max_header_bytes) throw UserError("{} sends more than 1 MiB of headers", url.host);
      take_header(line, response);
    };
    transfer_.hooks().body = [&](std::string_view bytes) {
      const bool is_for_sink = request.sink && is_success(response.status);
      const std::uint64_t limit = is_for_sink ? transfer_.options().max_file_bytes : request.max_body_bytes;
      body_bytes += bytes.size();
      if (body_bytes > limit) throw UserError("{} sends more than the limit of {} MiB", url.host, limit >> 20);
      if (is_for_sink) {
        request.sink(bytes);
      } else {
        response.body += bytes;
      }
    };
    if (const CURLcode code = transfer_.perform(); code != CURLE_OK) {
      throw UserError("cannot fetch from {}: {}", url.host, transfer_.explain(code));
    }
    return response;
  }

  Transfer transfer_;
};

}  // namespace

void samovar_open_http(const NetworkOptions& options, std::unique_ptr<HttpClient>& client) {
  client = std::make_unique<CurlHttpClient>(options);
}

}  // namespace samovar::engine
