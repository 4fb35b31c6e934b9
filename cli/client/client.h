#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client/connection.h"
#include "cli/client/json.h"
#include "cli/repository/access.h"
#include "meta/catalog.h"
#include "meta/error.h"

namespace samovar::cli {

/// A refusal by the server. Its text has the message, then each problem on a line of its own.
class ServerError : public UserError {
 public:
  explicit ServerError(const Json& error);

  /// As in docs/openapi.yaml: `not_found`, `rejected` and so on.
  std::string code() const { return error_.text("code"); }
  bool has_problem(std::string_view code) const;

 private:
  Json error_;
};

/// Makes the request. False if the server has nothing at what it names.
bool finds(const std::function<void()>& request);

/// Makes the request again for that long while the server or its database is away.
void with_patience(std::chrono::seconds patience, const std::function<void()>& request);

/// The API of docs/openapi.yaml; a resource is named without `/api/v1`. Failures are UserErrors. Not thread-safe.
class Client {
 public:
  using Query = std::map<std::string, std::string>;
  /// `bytes` is set for a record that carries a file.
  using RecordSink = std::function<void(Json record, std::optional<std::string_view> bytes)>;

  /// Given a password, it logs in on first use, again if the token lapses, and logs out when it is destroyed.
  explicit Client(Access access);
  ~Client();

  const Access& access() const { return access_; }
  bool is_exposed() const { return connection_.is_exposed(); }

  /// Exchanges the password for a token that lasts until it is revoked, and returns the reply.
  Json log_in_as(std::string_view token_name);

  Json get(std::string_view resource, const Query& query = {});
  /// Not sent again if the connection fails.
  Json send(std::string method, std::string_view resource, const Json& body = {});

  /// Gives `visit` each page of `/entries`. All are of one revision.
  void list(Query query, const std::function<void(const Json& page)>& visit, std::string_view resource = "/entries");
  struct Newest {
    std::vector<Json> items;
    bool has_more = false;
  };
  /// Follows the pages of a listing that goes back in time, such as `/history`, and gathers their array `member`.
  Newest newest(std::string_view resource, std::string_view member, Query query, std::size_t most = SIZE_MAX);

  meta::Catalog::Artifact content(const Query& query, std::string_view resource = "/content");
  /// Gives `visit` each entry of `/export`, and returns the revision.
  std::int64_t export_records(const Query& query, const RecordSink& visit);

  /// Takes effect once, however often the connection fails. `write_changes` is called again for each attempt.
  Json commit(Json heading, const std::function<void(const RecordSink&)>& write_changes);

 private:
  Json log_in(Json request);
  Connection::Reply exchange(Connection::Request request);

  Access access_;
  Connection connection_;
  std::string session_token_;
};

}  // namespace samovar::cli
