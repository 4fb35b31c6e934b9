#include "engine/modules/postgresql/postgresql_protocol.h"

#include <algorithm>
#include <array>

#include "engine/text/hex.h"
#include "meta/text.h"

namespace samovar::engine::postgresql {

SqlError error_of(PGconn* connection, const PGresult* reply) {
  const char* state = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
  const char* primary = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
  if (state == nullptr || primary == nullptr) return {meta::trimmed(PQerrorMessage(connection)), true};
  const char* detail = PQresultErrorField(reply, PG_DIAG_MESSAGE_DETAIL);
  // The connection, the transaction, resources, locks, the operator, the system and the server itself.
  constexpr auto fatal = std::to_array<std::string_view>({"08", "25P", "40", "53", "55P", "57", "58", "XX"});
  return {
      detail == nullptr ? std::string(primary) : fmt::format("{}. {}", primary, detail),
      std::ranges::any_of(fatal, [&](std::string_view start) { return std::string_view(state).starts_with(start); })};
}

Reply checked(PGconn* connection, PGresult* raw) {
  Reply reply(raw);
  const ExecStatusType status = PQresultStatus(raw);
  if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) throw error_of(connection, raw);
  return reply;
}

void drain(PGconn* connection) {
  while (const Reply reply{PQgetResult(connection)}) {
    const ExecStatusType status = PQresultStatus(reply.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return;
  }
}

std::string_view without_nul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw SqlError("PostgreSQL takes no NUL character in text", false);
  return text;
}

std::string sql_of(const Statement& statement) {
  std::string text =
      statement.filled([](std::size_t place, std::string& sql) { sql += fmt::format(" ${} ", place + 1); });
  without_nul(text);
  return text;
}

Reply describe_statement(PGconn* connection, const std::string& sql, std::span<const Oid> types) {
  checked(connection, PQprepare(connection, "", sql.c_str(), static_cast<int>(types.size()), types.data()));
  return checked(connection, PQdescribePrepared(connection, ""));
}

Parameters::Parameters(std::span<const SqlValue> values) : texts_(values.size()), pointers_(values.size()) {
  for (std::size_t place = 0; place < values.size(); ++place) {
    const auto& [type, text] = values[place];
    if (!text) continue;
    texts_[place] = type == Type::binary ? "\\x" + in_hex(*text) : std::string(without_nul(*text));
    pointers_[place] = texts_[place].c_str();
  }
}

std::span<const Cell> ReplyCells::of(const PGresult* reply, int row) {
  cells_.assign(PQnfields(reply), std::nullopt);
  bytes_.clear();
  for (int column = 0; column < PQnfields(reply); ++column) {
    if (PQgetisnull(reply, row, column) != 0) continue;
    const char* text = PQgetvalue(reply, row, column);
    auto size = static_cast<std::size_t>(PQgetlength(reply, row, column));
    if (PQftype(reply, column) == oid::bytea) {
      bytes_.emplace_back(PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem);
      if (!bytes_.back()) throw std::bad_alloc();
      text = static_cast<const char*>(bytes_.back().get());
    }
    cells_[column] = std::string_view(text, size);
  }
  return cells_;
}

}  // namespace samovar::engine::postgresql
