#include "repo-server/store/grants.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "repo-server/store/audit.h"
#include "repo-server/store/refusal.h"

namespace samovar::store {
namespace {

using auth::Right;

/// A principal and the groups that it is in.
std::set<Id> with_groups(Connection& sql, Id principal) {
  std::set<Id> ids{principal};
  for (const Row& row : sql.query("select principal_id from sv_member where user_id = ?", {principal})) {
    ids.insert(row.integer(0));
  }
  return ids;
}

void require_changeable(const Principal& principal, Granting granting, auth::Rights rights) {
  if (rights.bits == 0) throw Refusal(Reason::bad_request, "no right is named");
  if (principal.name == "admin") throw Refusal(Reason::rejected, "admin always has every right");
  if (principal.name == "guest" && granting == Granting::give && rights.bits != auth::Rights::of({Right::read}).bits) {
    throw Refusal(Reason::rejected, "guest can only read");
  }
}

}  // namespace

std::vector<Granted> list_grants(Repository& repository, const Caller& caller, const GrantFilter& filter) {
  std::vector<Granted> grants;
  repository.database().read([&](Connection& sql) {
    const std::set<Id> own = with_groups(sql, caller.id);
    const std::set<Id> wanted = filter.who ? with_groups(sql, find_principal(sql, "", *filter.who).id) : std::set<Id>();
    const bool is_admin_here = caller.access.allows(Right::admin, filter.path);
    grants.clear();
    for (const Row& row : sql.query("select u.id, u.kind, u.name, v.path, g.rights from sv_grant g "
                                    "cross join sv_principal u cross join sv_version v where u.id = g.principal_id "
                                    "and v.artifact_id = g.directory_id and v.until_revision = ? and g.rights <> 0",
                                    {forever})) {
      Granted grant{{row.integer(0), row.text(1), row.text(2)}, meta::Path(row.text(3)), {row.integer(4)}};
      const bool applies =
          filter.path.is_within(grant.directory) || (filter.recursive && grant.directory.is_within(filter.path));
      const bool is_shown =
          is_admin_here || own.contains(grant.to.id) || caller.access.allows(Right::admin, grant.directory);
      if (applies && is_shown && (!filter.who || wanted.contains(grant.to.id))) grants.push_back(std::move(grant));
    }
  });
  std::ranges::sort(grants, {}, [](const Granted& grant) { return std::tie(grant.directory.key(), grant.to.name); });
  return grants;
}

void change_grant(Repository& repository, const Caller& caller, Granting granting, std::string_view who,
                  const meta::Path& directory, auth::Rights rights) {
  caller.access.require(Right::admin, directory);
  repository.transact([&](Transaction& transaction) {
    Connection& sql = transaction.sql();
    const Principal principal = find_principal(sql, "", who);
    require_changeable(principal, granting, rights);
    const std::optional<Version> found = find_version(sql, directory, transaction.head());
    if (!found || !found->is_directory()) {
      throw Refusal(Reason::not_found, "rights are given on directories, and {} is none", directory.text());
    }
    const std::initializer_list<Value> key{principal.id, found->artifact};
    const Rows held = sql.query("select rights from sv_grant where principal_id = ? and directory_id = ?", key);
    const std::int64_t before = held.empty() ? 0 : held.front().integer(0);
    const bool gives = granting == Granting::give;
    const std::int64_t after = gives ? before | rights.bits : before & ~rights.bits;
    if (after == before) {
      if (gives) return;
      throw Refusal(
          Reason::not_found,
          "{} has no such grant on {} itself. A right that comes from above, or from a group, is revoked there",
          principal.name, found->path);
    }
    sql.query("delete from sv_grant where principal_id = ? and directory_id = ?", key);
    if (after != 0) {
      sql.query("insert into sv_grant (principal_id, directory_id, rights) values (?,?,?)",
                {principal.id, found->artifact, after});
    }
    audit(sql, caller,
          {gives ? "grant.add" : "grant.revoke", found->path,
           fmt::format("{} {} {}", auth::names_of({before ^ after}), gives ? "to" : "from", principal.name)});
  });
}

}  // namespace samovar::store
