#include "repo-server/store/audit_trail.h"

#include "meta/text.h"
#include "repo-server/store/refusal.h"

namespace samovar::store {
namespace {

/// A commit's subject may lie above the path, so its revision says whether it changed anything there.
constexpr std::string_view concerns_path =
    " and (a.subject_key = ? or (a.subject_key > ? and a.subject_key < ?) or (a.action = 'commit' and ("
    "exists (select 1 from sv_directory_change c where c.place_id = ? and c.revision = a.revision) or "
    "exists (select 1 from sv_version v where v.place_id = ? and (v.revision = a.revision or v.until_revision = "
    "a.revision)))))";

/// As the trail has it, if the user still exists.
std::string spelling_of(Connection& sql, const std::string& user) {
  const Rows rows = sql.query("select name from sv_principal where name_key = ?", {Bytes{meta::name_key(user)}});
  return rows.empty() ? user : rows.front().text(0);
}

Rows select_entries(Connection& sql, const AuditFilter& filter) {
  std::string statement =
      "select a.microsecond, a.writer, a.actor, a.address, a.action, a.subject, a.revision, a.detail from sv_audit a "
      "where a.microsecond >= ? and a.microsecond <= ? and (a.microsecond < ? or a.writer < ?)";
  std::vector<Value> values{filter.since, filter.before.microsecond, filter.before.microsecond, filter.before.writer};
  const auto narrow = [&](std::string_view condition, std::initializer_list<Value> more) {
    statement += condition;
    values.insert(values.end(), more);
  };

  const std::string user = filter.user ? spelling_of(sql, *filter.user) : "";
  if (filter.user) narrow(" and a.actor = ?", {user});

  const std::string family = filter.action.value_or("") + ".%";
  if (filter.action) narrow(" and (a.action = ? or a.action like ?)", {*filter.action, family});

  const std::string stem = filter.path && !filter.path->is_root() ? filter.path->key() : "";
  const std::string first = stem + "/";
  const std::string end = stem + "0";
  if (filter.path) {
    const Bytes key{filter.path->key()};
    const Rows places = sql.query("select id from sv_place where path_key = ?", {key});
    const Id place = places.empty() ? -1 : places.front().integer(0);
    narrow(concerns_path, {key, Bytes{first}, Bytes{end}, place, place});
  }
  narrow(" order by a.microsecond desc, a.writer desc limit ?", {filter.limit});
  return sql.run(statement, values);
}

}  // namespace

std::vector<AuditEntry> read_audit(Repository& repository, const Caller& caller, const AuditFilter& filter) {
  caller.access.require(auth::Right::admin, filter.path.value_or(meta::Path()));
  require_text("the user", filter.user.value_or(""), meta::max_name_bytes);
  require_text("the action", filter.action.value_or(""), meta::max_name_bytes);
  Rows rows;
  repository.database().read([&](Connection& sql) { rows = select_entries(sql, filter); });
  std::vector<AuditEntry> entries;
  entries.reserve(rows.size());
  for (const Row& row : rows) {
    entries.push_back({{row.integer(0), row.integer(1)},
                       row.text(2),
                       row.text(3),
                       row.text(4),
                       row.text(5),
                       row.integer(6),
                       row.text(7)});
  }
  return entries;
}

}  // namespace samovar::store
