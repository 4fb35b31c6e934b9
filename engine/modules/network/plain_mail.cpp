#include <memory>

#include <curl/curl.h>

#include "engine/scripts/host.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

constexpr long patience_seconds = 60;

class TextList {
 public:
  void add(const std::string& text) {
    if (text.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw UserError("a mail's addresses and subject cannot hold a line break");
    }
    list_.reset(curl_slist_append(list_.release(), text.c_str()));
  }
  curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list_{nullptr, curl_slist_free_all};
};

/// Of `ana@example.org` or `Ana <ana@example.org>`.
std::string bare_address(std::string_view address) {
  const std::size_t bracket = address.rfind('<');
  return std::string(meta::trimmed(address.substr(bracket == std::string_view::npos ? 0 : bracket)));
}

}  // namespace

void samovar_send_plain_mail(const PlainMail& mail, const std::stop_token& stop) {
  if (mail.server.find_first_of("/@?#") != std::string::npos) throw UserError("'{}' is no host name", mail.server);
  TextList headers;
  for (const std::string& header : {"From: " + mail.sender, "To: " + mail.recipients, "Subject: " + mail.subject}) {
    headers.add(header);
  }
  TextList recipients;
  for (const std::string_view address : meta::split(mail.recipients, ',')) recipients.add(bare_address(address));

  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<curl_mime, decltype(&curl_mime_free)> message(curl_mime_init(curl.get()), curl_mime_free);
  curl_mimepart* body = curl_mime_addpart(message.get());
  curl_mime_data(body, mail.body.data(), mail.body.size());
  curl_mime_type(body, "text/plain; charset=UTF-8");
  curl_mime_encoder(body, "base64");

  const curl_xferinfo_callback is_stopped = [](void* token, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<int>(static_cast<const std::stop_token*>(token)->stop_requested());
  };
  curl_easy_setopt(curl.get(), CURLOPT_URL, ("smtp://" + mail.server).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_MAIL_FROM, bare_address(mail.sender).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_MIMEPOST, message.get());
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, patience_seconds);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  if (const CURLcode outcome = curl_easy_perform(curl.get()); outcome != CURLE_OK) {
    throw UserError("cannot send mail through {}: {}", mail.server, curl_easy_strerror(outcome));
  }
}

}  // namespace samovar::engine
