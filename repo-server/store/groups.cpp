#include "repo-server/store/groups.h"

#include <algorithm>

#include "repo-server/store/audit.h"
#include "repo-server/store/principals.h"
#include "repo-server/store/refusal.h"

namespace samovar::store {
namespace {

std::vector<Group> all_groups(Connection& sql) {
  std::vector<Group> groups;
  for (const Row& row : sql.query("select g.name, u.name from sv_principal g "
                                  "left join sv_member m on m.principal_id = g.id "
                                  "left join sv_principal u on u.id = m.user_id "
                                  "where g.kind = 'group' order by g.name_key, u.name_key")) {
    if (groups.empty() || groups.back().name != row.text(0)) groups.push_back({row.text(0)});
    if (!row.is_null(1)) groups.back().members.push_back(row.text(1));
  }
  return groups;
}

void set_membership(Connection& sql, const Caller& caller, const Principal& group, std::string_view name, bool joins) {
  const Principal user = find_principal(sql, "user", name);
  if (joins && user.name == "guest") throw Refusal(Reason::rejected, "guest only reads, and cannot join a group");
  const bool is_member =
      !sql.query("select 1 from sv_member where user_id = ? and principal_id = ?", {user.id, group.id}).empty();
  if (is_member == joins) return;
  sql.query(joins ? "insert into sv_member (user_id, principal_id) values (?, ?)"
                  : "delete from sv_member where user_id = ? and principal_id = ?",
            {user.id, group.id});
  audit(sql, caller, {joins ? "group.join" : "group.leave", group.name, user.name});
}

Group edit_members(Connection& sql, const Caller& caller, std::string_view name, std::span<const std::string> joining,
                   std::span<const std::string> leaving) {
  const Principal group = find_principal(sql, "group", name);
  for (const std::string& user : joining) set_membership(sql, caller, group, user, true);
  for (const std::string& user : leaving) set_membership(sql, caller, group, user, false);
  const std::vector<Group> groups = all_groups(sql);
  return *std::ranges::find(groups, group.name, &Group::name);
}

}  // namespace

std::vector<Group> list_groups(Repository& repository, const Caller& caller) {
  std::vector<Group> groups;
  repository.database().read([&](Connection& sql) { groups = all_groups(sql); });
  if (!caller.access.allows(auth::Right::admin, meta::Path())) {
    std::erase_if(groups,
                  [&](const Group& group) { return std::ranges::count(group.members, caller.access.user()) == 0; });
  }
  return groups;
}

Group add_group(Repository& repository, const Caller& caller, std::string_view name,
                std::span<const std::string> members) {
  caller.access.require(auth::Right::admin, meta::Path());
  Group group;
  repository.transact([&](Transaction& transaction) {
    insert_principal(transaction, "group", name);
    audit(transaction.sql(), caller, {"group.add", name});
    group = edit_members(transaction.sql(), caller, name, members, {});
  });
  return group;
}

Group change_members(Repository& repository, const Caller& caller, std::string_view name,
                     std::span<const std::string> joining, std::span<const std::string> leaving) {
  caller.access.require(auth::Right::admin, meta::Path());
  Group group;
  repository.transact(
      [&](Transaction& transaction) { group = edit_members(transaction.sql(), caller, name, joining, leaving); });
  return group;
}

void remove_group(Repository& repository, const Caller& caller, std::string_view name) {
  caller.access.require(auth::Right::admin, meta::Path());
  repository.transact([&](Transaction& transaction) {
    const Principal group = find_principal(transaction.sql(), "group", name);
    transaction.sql().query("delete from sv_principal where id = ?", {group.id});
    audit(transaction.sql(), caller, {"group.remove", group.name});
  });
}

}  // namespace samovar::store
