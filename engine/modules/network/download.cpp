#include "engine/files/download.h"

#include <memory>

#include <curl/curl.h>

#include "meta/error.h"

namespace samovar::engine {
namespace {

constexpr long patience_seconds = 60;

struct Reception {
  std::string& body;
  std::size_t max_bytes;
  const std::stop_token& stop;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, Reception* reception) {
  if (reception->body.size() + size > reception->max_bytes) return 0;
  reception->body.append(bytes, size);
  return size;
}

int should_stop(Reception* reception, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  return static_cast<int>(reception->stop.stop_requested());
}

std::string host_of(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
  char* host = nullptr;
  curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0);
  if (curl_url_get(parts.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK)
    throw UserError("the value is not an http: or https: URL");
  return std::unique_ptr<char, decltype(&curl_free)>(host, curl_free).get();
}

}  // namespace

void samovar_download(const std::string& url, std::size_t max_bytes, const std::stop_token& stop, std::string& body) {
  const std::string host = host_of(url);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) {
    if (curl_easy_setopt(curl.get(), option, value) != CURLE_OK) throw std::runtime_error("libcurl refuses an option");
  };
  Reception reception{body, max_bytes, stop};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 20L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, patience_seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, patience_seconds);
  set(CURLOPT_WRITEFUNCTION, &receive);
  set(CURLOPT_WRITEDATA, &reception);
  set(CURLOPT_XFERINFOFUNCTION, &should_stop);
  set(CURLOPT_XFERINFODATA, &reception);
  set(CURLOPT_NOPROGRESS, 0L);

  const CURLcode outcome = curl_easy_perform(curl.get());
  if (outcome == CURLE_WRITE_ERROR) throw UserError("{} sends more than the limit of {} MiB", host, max_bytes >> 20);
  if (long status = 0; outcome == CURLE_HTTP_RETURNED_ERROR) {
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
    throw UserError("{} answers with the status {}", host, status);
  }
  if (outcome != CURLE_OK) throw UserError("cannot fetch from {}: {}", host, curl_easy_strerror(outcome));
}

}  // namespace samovar::engine
