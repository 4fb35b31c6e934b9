#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "repo-server/support/json_writer.h"

namespace Poco::Net {
class HTTPServerRequest;
class HTTPServerResponse;
}  // namespace Poco::Net

namespace samovar::api {

constexpr std::string_view records_type = "application/vnd.samovar.records";

constexpr std::size_t max_json_bytes = std::size_t{64} << 10;
/// For a request that brings a document, with room for JSON's escapes.
constexpr std::size_t max_document_json_bytes = std::size_t{64} << 20;

/// The names and values of a query or a form, decoded and in their order.
std::vector<std::pair<std::string, std::string>> split_query(std::string_view encoded);

/// The parameters of a URL. One of the wrong form is a bad request.
class Query {
 public:
  /// Refuses any parameter that is not allowed, and any that is there twice.
  Query(std::string_view encoded, std::span<const std::string_view> allowed);

  std::optional<std::string> text(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name) const;
  bool flag(std::string_view name) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

/// One request and its reply. It keeps Poco out of the routes. Faults of the request throw a Refusal.
class Exchange {
 public:
  Exchange(Poco::Net::HTTPServerRequest& request, Poco::Net::HTTPServerResponse& response);

  const std::string& method() const;
  /// Still percent-encoded.
  std::string_view path() const;
  std::string_view encoded_query() const;
  /// Empty if it is absent.
  std::string header(const std::string& name) const;
  /// Empty if it is absent.
  std::string cookie(const std::string& name) const;
  std::string client_address() const;
  bool is_encrypted() const;

  /// Refuses a body past this size, at once if it states its length.
  void limit_body(std::uint64_t max_bytes);
  /// All of it.
  std::string read_body(std::size_t max_bytes = max_json_bytes);
  /// The next `size` bytes.
  std::string read_bytes(std::size_t size);
  /// Up to the next LF, which is left out.
  std::string read_line(std::size_t max_bytes);
  bool at_end();

  /// A reply is not to be cached, unless Cache-Control is set.
  void set_header(const std::string& name, const std::string& value);
  void reply(const Json& body, int status = 200) { reply(body.line(), "application/json", status); }
  void reply(std::string_view body, std::string_view type, int status = 200);
  /// Adds to a record stream, which the first call begins. Throws ClientGone.
  void stream(std::string_view bytes);
  bool has_replied() const { return replied_; }

  /// Lets a client that is still sending a refused request get as far as reading the reply.
  void finish();

 private:
  void begin_reply(std::string_view type, int status);
  std::size_t read_into(char* buffer, std::size_t size);

  Poco::Net::HTTPServerRequest& request_;
  Poco::Net::HTTPServerResponse& response_;
  bool body_pending_;
  std::uint64_t body_limit_ = 0;
  std::uint64_t body_read_ = 0;
  bool replied_ = false;
  std::ostream* stream_ = nullptr;
};

/// There is nobody left to reply to.
struct ClientGone : std::exception {};

std::string percent_decoded(std::string_view text, bool plus_is_space = false);

}  // namespace samovar::api
