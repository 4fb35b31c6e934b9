#include "repo-server/store/principals.h"

#include <algorithm>
#include <ctime>

#include "meta/text.h"
#include "repo-server/store/refusal.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_name_bytes = 64;

std::optional<Principal> named(Connection& sql, std::string_view name) {
  const Rows rows =
      sql.query("select id, kind, name from sv_principal where name_key = ?", {Bytes{meta::name_key(name)}});
  if (rows.empty()) return std::nullopt;
  return Principal{rows.front().integer(0), rows.front().text(1), rows.front().text(2)};
}

}  // namespace

Principal find_principal(Connection& sql, std::string_view kind, std::string_view name) {
  const std::optional<Principal> found = named(sql, name);
  if (found && (kind.empty() || found->kind == kind)) return *found;
  throw Refusal(Reason::not_found, "there is no {} '{:.80}'", kind.empty() ? "user or group" : kind, name);
}

Id insert_principal(Transaction& transaction, std::string_view kind, std::string_view name) {
  require_text(fmt::format("a {}'s name", kind), name, max_name_bytes);
  const auto is_unfit = [](unsigned char byte) { return byte <= ' ' || byte == 0x7f || byte == '/' || byte == ':'; };
  if (name.empty() || std::ranges::any_of(name, is_unfit)) {
    throw Refusal(Reason::bad_request, "a {}'s name cannot be empty, or hold spaces, slashes or colons", kind);
  }
  if (const std::optional<Principal> other = named(transaction.sql(), name)) {
    throw Refusal(Reason::conflict, "the {} '{}' exists already", other->kind, other->name);
  }
  const Id id = transaction.new_id();
  transaction.sql().query("insert into sv_principal (id, kind, name, name_key, created_at) values (?,?,?,?,?)",
                          {id, kind, name, Bytes{meta::name_key(name)}, std::time(nullptr)});
  return id;
}

}  // namespace samovar::store
