#include "cli/client/connection.h"

#include <array>
#include <istream>
#include <thread>

#include <Poco/Net/Context.h>
#include <Poco/Net/HTTPRequest.h>
#include <Poco/Net/HTTPResponse.h>
#include <Poco/Net/HTTPSClientSession.h>
#include <Poco/Net/SSLException.h>
#include <Poco/URI.h>

#include "meta/error.h"

namespace samovar::cli {
namespace {

namespace net = Poco::Net;

constexpr int attempts = 3;
constexpr std::size_t max_reply_bytes = std::size_t{256} << 20;

Poco::URI parse_url(const std::string& url) {
  // The URL is not quoted here, for it may hold a password.
  if (url.find('@') != std::string::npos) throw UserError("give the user and password apart from the server's URL");
  const auto refusal = [&] {
    return UserError("'{}' is not a server's URL, which looks like http://127.0.0.1:8383", url);
  };
  try {
    Poco::URI uri(url);
    const bool is_http = uri.getScheme() == "http" || uri.getScheme() == "https";
    if (!is_http || uri.getHost().empty() || !uri.getRawQuery().empty()) throw refusal();
    return uri;
  } catch (const Poco::SyntaxException&) {
    throw refusal();
  }
}

std::unique_ptr<net::HTTPClientSession> secure_session(const Poco::URI& uri, const std::string& ca_file) {
  net::Context::Params settings;
  settings.caLocation = ca_file;
  settings.loadDefaultCAs = ca_file.empty();
  // Poco's default mode does not check the name of a server on this machine.
  settings.verificationMode = net::Context::VERIFY_STRICT;
  try {
    net::Context::Ptr context = new net::Context(net::Context::TLS_CLIENT_USE, settings);
    context->requireMinimumProtocol(net::Context::PROTO_TLSV1_2);
    return std::make_unique<net::HTTPSClientSession>(uri.getHost(), uri.getPort(), context);
  } catch (const Poco::Exception& error) {
    throw UserError("cannot read the certificates in {}: {}", ca_file, error.displayText());
  }
}

bool is_loopback(const std::string& host) {
  net::IPAddress address;
  return host == "localhost" || (net::IPAddress::tryParse(host, address) && address.isLoopback());
}

}  // namespace

std::string Connection::Reply::read_all() const {
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (body->read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), body->gcount());
    if (bytes.size() > max_reply_bytes) throw UserError("the server's reply is over {} MiB", max_reply_bytes >> 20);
  }
  if (body->bad() || bytes.size() != length.value_or(bytes.size()))
    throw Unreachable("the server's reply was cut short");
  return bytes;
}

Connection::Connection(const std::string& url, const std::string& ca_file) : url_(url) {
  const Poco::URI uri = parse_url(url);
  prefix_ = uri.getPathEtc();
  prefix_.erase(prefix_.find_last_not_of('/') + 1);
  is_exposed_ = uri.getScheme() == "http" && !is_loopback(uri.getHost());
  session_ = uri.getScheme() == "https" ? secure_session(uri, ca_file)
                                        : std::make_unique<net::HTTPClientSession>(uri.getHost(), uri.getPort());
  session_->setKeepAlive(true);
  // Below the server's own three seconds, so that a request seldom meets a connection that is being closed.
  session_->setKeepAliveTimeout({2, 0});
  session_->setTimeout({10, 0}, {120, 0}, {600, 0});
}

Connection::~Connection() = default;

Connection::Reply Connection::send(const Request& request) {
  // What is sent only once must not risk a stale connection, and an unread body would pass for the next reply.
  if (!request.repeatable || (last_body_ != nullptr && !last_body_->eof())) session_->reset();
  last_body_ = nullptr;
  for (int count = 1;; ++count) {
    try {
      return attempt(request);
    } catch (const Poco::Exception& error) {
      session_->reset();
      const std::string cause = error.displayText();
      if (cause.find("certificate") != std::string::npos) {
        throw UserError(
            "the certificate of {} is not trusted, or is for another name. If it is your own, name its authority's "
            "file in SAMOVAR_CA_FILE or with 'samovar login --ca' ({})",
            url_, cause);
      }
      if (!request.repeatable || count == attempts || dynamic_cast<const Poco::TimeoutException*>(&error) != nullptr) {
        throw Unreachable("cannot reach the server at {}: {}", url_, cause);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(500 * (count - 1)));
    }
  }
}

Connection::Reply Connection::attempt(const Request& request) {
  net::HTTPRequest head(request.method, prefix_ + request.target, net::HTTPMessage::HTTP_1_1);
  if (request.token.find_first_of("\r\n") != std::string::npos) throw UserError("the token holds a line break");
  if (!request.token.empty()) head.setCredentials("Bearer", request.token);
  if (request.write_records) {
    head.setContentType("application/vnd.samovar.records");
    head.setChunkedTransferEncoding(true);
  } else if (request.method != "GET") {
    head.setContentType("application/json");
    head.setContentLength(std::ssize(request.json));
  }
  std::ostream& body = session_->sendRequest(head);
  if (request.write_records) request.write_records(body);
  body << request.json;

  net::HTTPResponse response;
  Reply reply;
  reply.body = last_body_ = &session_->receiveResponse(response);
  reply.status = response.getStatus();
  if (response.hasContentLength()) reply.length = response.getContentLength64();
  Poco::URI::decode(response.get("Samovar-Path", ""), reply.path);
  return reply;
}

}  // namespace samovar::cli
