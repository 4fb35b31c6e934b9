#pragma once

#include <libpq-fe.h>

#include "engine/database/driver.h"

/// A thin layer over libpq. Functions throw SqlError.
namespace samovar::engine::postgresql {

/// The server's fixed numbers for its own types.
namespace oid {
constexpr Oid unknown = 0, boolean = 16, bytea = 17, int8 = 20, int2 = 21, int4 = 23, text = 25, float4 = 700,
              float8 = 701, bpchar = 1042, varchar = 1043, date = 1082, time = 1083, timestamp = 1114,
              timestamptz = 1184, timetz = 1266, numeric = 1700, uuid = 2950;
}

struct ClearReply {
  void operator()(PGresult* reply) const { PQclear(reply); }
};
using Reply = std::unique_ptr<PGresult, ClearReply>;

SqlError error_of(PGconn* connection, const PGresult* reply);
/// Takes the reply over, and throws if it is an error.
Reply checked(PGconn* connection, PGresult* raw);
/// Reads what is left of an answer, so that the connection can be used again.
void drain(PGconn* connection);

std::string_view without_nul(std::string_view text);
/// With `$1` and so on in its places.
std::string sql_of(const Statement& statement);
/// Makes it the unnamed prepared statement, and tells the types of its values and columns.
Reply describe_statement(PGconn* connection, const std::string& sql, std::span<const Oid> types);

/// Values as libpq takes them.
class Parameters {
 public:
  explicit Parameters(std::span<const SqlValue> values);

  const char* const* from(std::size_t first) const { return pointers_.data() + first; }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
};

class ReplyCells {
 public:
  /// Valid while the reply lives, until the next call.
  std::span<const Cell> of(const PGresult* reply, int row);

 private:
  std::vector<Cell> cells_;
  std::vector<std::unique_ptr<void, decltype(&PQfreemem)>> bytes_;
};

}  // namespace samovar::engine::postgresql
