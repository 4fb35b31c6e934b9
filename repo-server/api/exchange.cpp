#include "repo-server/api/exchange.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>

#include <Poco/Net/HTTPServerRequestImpl.h>
#include <Poco/Net/HTTPServerResponse.h>
#include <Poco/Net/StreamSocket.h>
#include <Poco/URI.h>

#include "meta/text.h"
#include "repo-server/store/refusal.h"

namespace samovar::api {
namespace {

using store::Reason;
using store::Refusal;

constexpr std::size_t piece_bytes = 16384;
constexpr std::chrono::seconds longest_drain{5};
/// Poco's streams send this much at a time, and each packet wakes the client.
constexpr std::size_t poco_buffer_bytes = 4096;

Refusal cut_short() { return {Reason::bad_request, "the request was cut short"}; }
Refusal too_large(std::uint64_t limit) {
  return {Reason::too_large, "the request is over the limit of {} bytes", limit};
}

/// Sends what `output` holds, and then `bytes` in one piece. A failure leaves `output` bad, as one of its own would.
void send_past(std::ostream& output, Poco::Net::HTTPServerRequest& request, std::string_view bytes) {
  if (!output.flush()) return;
  try {
    Poco::Net::StreamSocket& socket = dynamic_cast<Poco::Net::HTTPServerRequestImpl&>(request).socket();
    while (!bytes.empty()) {
      const int sent = socket.sendBytes(bytes.data(), static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX)));
      if (sent <= 0) return output.setstate(std::ios::badbit);
      bytes.remove_prefix(sent);
    }
  } catch (const Poco::Exception&) {
    output.setstate(std::ios::badbit);
  }
}

}  // namespace

std::vector<std::pair<std::string, std::string>> split_query(std::string_view encoded) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string_view pair : meta::split(encoded, '&')) {
    if (pair.empty()) continue;
    const std::string_view name = pair.substr(0, pair.find('='));
    pairs.emplace_back(percent_decoded(name, true),
                       percent_decoded(pair.substr(std::min(name.size() + 1, pair.size())), true));
  }
  return pairs;
}

Query::Query(std::string_view encoded, std::span<const std::string_view> allowed) {
  for (auto& [name, value] : split_query(encoded)) {
    if (std::ranges::find(allowed, name) == allowed.end()) {
      throw Refusal(Reason::bad_request, "the parameter '{:.80}' has no meaning here", name);
    }
    if (!values_.emplace(name, std::move(value)).second) {
      throw Refusal(Reason::bad_request, "the parameter '{}' is given twice", name);
    }
  }
}

std::optional<std::string> Query::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::int64_t> Query::integer(std::string_view name) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  if (const auto number = meta::parse_integer<std::int64_t>(*value)) return number;
  throw Refusal(Reason::bad_request, "'{}' must be an integer", name);
}

bool Query::flag(std::string_view name) const {
  const std::string value = text(name).value_or("false");
  if (value != "true" && value != "false") throw Refusal(Reason::bad_request, "'{}' must be true or false", name);
  return value == "true";
}

Exchange::Exchange(Poco::Net::HTTPServerRequest& request, Poco::Net::HTTPServerResponse& response)
    : request_(request),
      response_(response),
      // Without either header there is no body, though Poco would wait for one until the connection closes.
      body_pending_(request.getChunkedTransferEncoding() || request.getContentLength64() > 0) {}

const std::string& Exchange::method() const { return request_.getMethod(); }

std::string_view Exchange::path() const {
  const std::string_view target = request_.getURI();
  return target.substr(0, target.find('?'));
}

std::string_view Exchange::encoded_query() const {
  const std::string_view target = request_.getURI();
  return target.substr(std::min(path().size() + 1, target.size()));
}

std::string Exchange::header(const std::string& name) const { return request_.get(name, ""); }

std::string Exchange::cookie(const std::string& name) const {
  Poco::Net::NameValueCollection cookies;
  request_.getCookies(cookies);
  return cookies.get(name, "");
}

std::string Exchange::client_address() const { return request_.clientAddress().host().toString(); }

bool Exchange::is_encrypted() const { return request_.secure(); }

void Exchange::limit_body(std::uint64_t max_bytes) {
  body_limit_ = max_bytes;
  if (std::cmp_greater(request_.getContentLength64(), max_bytes)) throw too_large(max_bytes);
}

std::size_t Exchange::read_into(char* buffer, std::size_t size) {
  if (!body_pending_) return 0;
  const auto count =
      static_cast<std::size_t>(request_.stream().read(buffer, static_cast<std::streamsize>(size)).gcount());
  if (request_.stream().bad()) throw cut_short();
  if (count < size) body_pending_ = false;
  body_read_ += count;
  if (body_read_ > body_limit_) throw too_large(body_limit_);
  return count;
}

std::string Exchange::read_body(std::size_t max_bytes) {
  limit_body(max_bytes);
  std::string body;
  std::array<char, piece_bytes> piece;
  while (const std::size_t count = read_into(piece.data(), piece.size())) body.append(piece.data(), count);
  return body;
}

std::string Exchange::read_bytes(std::size_t size) {
  std::string bytes(size, '\0');
  if (read_into(bytes.data(), size) != size) throw cut_short();
  return bytes;
}

std::string Exchange::read_line(std::size_t max_bytes) {
  std::string line;
  for (char letter = 0; line.size() <= max_bytes; line += letter) {
    if (read_into(&letter, 1) == 0) throw cut_short();
    if (letter == '\n') return line;
  }
  throw Refusal(Reason::too_large, "a record's line is over the limit of {} bytes", max_bytes);
}

bool Exchange::at_end() {
  if (body_pending_ && request_.stream().peek() == std::istream::traits_type::eof() && !request_.stream().bad()) {
    body_pending_ = false;
  }
  return !body_pending_;
}

void Exchange::set_header(const std::string& name, const std::string& value) { response_.set(name, value); }

void Exchange::begin_reply(std::string_view type, int status) {
  replied_ = true;
  response_.setStatusAndReason(static_cast<Poco::Net::HTTPResponse::HTTPStatus>(status));
  response_.setContentType(std::string(type));
  if (!response_.has("Cache-Control")) response_.set("Cache-Control", "no-store");
  response_.set("Cross-Origin-Resource-Policy", "same-origin");
  response_.set("X-Content-Type-Options", "nosniff");
  // What is left of the body would be taken for the next request.
  if (body_pending_) response_.setKeepAlive(false);
}

void Exchange::reply(std::string_view body, std::string_view type, int status) {
  begin_reply(type, status);
  response_.setContentLength64(std::ssize(body));
  std::ostream& output = response_.send();
  if (method() == "HEAD") body = {};
  if (body.size() < poco_buffer_bytes) {
    output.write(body.data(), std::ssize(body));
  } else {
    send_past(output, request_, body);
  }
  if (!output.flush()) response_.setKeepAlive(false);
}

void Exchange::stream(std::string_view bytes) {
  if (stream_ == nullptr) {
    begin_reply(records_type, 200);
    response_.setChunkedTransferEncoding(true);
    stream_ = &response_.send();
  }
  if (bytes.size() < poco_buffer_bytes || method() == "HEAD") {
    stream_->write(bytes.data(), std::ssize(bytes));
  } else {
    send_past(*stream_, request_, fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
  }
  if (!*stream_) throw ClientGone();
}

void Exchange::finish() {
  const auto deadline = std::chrono::steady_clock::now() + longest_drain;
  std::array<char, piece_bytes> piece;
  while (body_pending_ && std::chrono::steady_clock::now() < deadline) {
    body_pending_ = request_.stream().read(piece.data(), piece.size()).good();
  }
}

std::string percent_decoded(std::string_view text, bool plus_is_space) {
  std::string encoded(text);
  if (plus_is_space) std::ranges::replace(encoded, '+', ' ');
  std::string plain;
  try {
    Poco::URI::decode(encoded, plain);
  } catch (const Poco::SyntaxException&) {
    throw Refusal(Reason::bad_request, "the URL has a % without two hexadecimal digits");
  }
  return plain;
}

}  // namespace samovar::api
