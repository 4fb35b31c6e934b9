#include "repo-server/store/verify_tree.h"

#include <array>

#include <fmt/core.h>

#include "meta/path.h"
#include "repo-server/store/sql/schema.h"

namespace samovar::store {
namespace {

/// One cause can break a rule for every row, so only the first few are named.
constexpr int named_per_rule = 20;
constexpr std::int64_t page_rows = 2000;

struct Rule {
  std::string_view fault;
  std::string_view query;  ///< Selects what breaks the rule: a text or a number that names it.
};

constexpr auto rules = std::to_array<Rule>({
    {"revisions are missing, or lie past the newest",
     "select head from sv_repository where head + 1 <> (select count(*) from sv_revision) "
     "or head <> (select max(revision) from sv_revision)"},
    {"a revision has no version",
     "select r.revision from sv_revision r where not exists (select 1 from sv_version v where v.revision = "
     "r.revision)"},
    {"a version does not follow on from the one before",
     "select v.path from sv_version v where v.number <> 1 + coalesce((select w.number from sv_version w "
     "where w.artifact_id = v.artifact_id and w.revision < v.revision order by w.revision desc limit 1), 0)"},
    {"a version does not end where the next begins",
     "select v.path from sv_version v where v.place_id is not null and v.until_revision <> coalesce((select "
     "min(w.revision) from sv_version w where w.artifact_id = v.artifact_id and w.revision > v.revision), "
     "9223372036854775807)"},
    {"a version lacks its place or content, or has one that it should not",
     "select path from sv_version where (place_id is null) <> (action in ('deleted', 'purged')) "
     "or (blob_id is null) <> (place_id is null or kind = 'directory')"},
    {"two versions stand at one place at once",
     "select v.path from sv_version v where v.until_revision > (select w.revision from sv_version w "
     "where w.place_id = v.place_id and w.until_revision > v.until_revision order by w.until_revision limit 1)"},
    {"a version begins or ends outside any directory",
     "select v.path from sv_version v cross join sv_place p where p.id = v.place_id and p.id <> 0 and ("
     "not exists (select 1 from sv_version d where d.place_id = p.parent_id and d.kind = 'directory' "
     "and d.revision <= v.revision and d.until_revision > v.revision) or "
     "not exists (select 1 from sv_version d where d.place_id = p.parent_id and d.kind = 'directory' "
     "and d.revision < v.until_revision and d.until_revision >= v.until_revision))"},
    {"a place does not know of a version's beginning or end",
     "select v.path from sv_version v cross join sv_place p where p.id = v.place_id and (p.changed_in < v.revision "
     "or (p.changed_in < v.until_revision and v.until_revision <> 9223372036854775807))"},
    {"a directory does not know of a change below it",
     "select p.path_key from sv_place p cross join sv_place d where d.id = p.parent_id and d.changed_in < "
     "p.changed_in"},
    {"a version is missing from its directory's history",
     "select v.path from sv_version v cross join sv_place p where p.id = v.place_id and p.id <> 0 and not exists ("
     "select 1 from sv_directory_change c where c.place_id = p.parent_id and c.revision = v.revision)"},
    {"a newest version is missing from a listing",
     "select v.path from sv_version v cross join sv_place p where p.id = v.place_id "
     "and v.until_revision = 9223372036854775807 and (p.id <> 0 and not exists ("
     "select 1 from sv_listing l where l.place_id = p.parent_id and l.path_key = p.path_key) or v.kind = 'directory' "
     "and not exists (select 1 from sv_listing l where l.place_id = p.id and l.path_key = p.path_key))"},
    {"a listing shows what is not the newest version",
     "select l.path from sv_listing l where not exists ("
     "select 1 from sv_place p cross join sv_version v cross join sv_revision r where p.path_key = l.path_key "
     "and v.place_id = p.id and v.until_revision = 9223372036854775807 and r.revision = v.revision "
     "and (l.place_id = p.parent_id or l.place_id = p.id and v.kind = 'directory') and l.artifact_id = v.artifact_id "
     "and l.number = v.number and l.revision = v.revision and l.kind = v.kind and l.path = v.path and l.size = v.size "
     "and l.author = r.author and l.committed_at = r.committed_at)"},
    {"a version's size is not its blob's",
     "select v.path from sv_version v cross join sv_blob b where b.id = v.blob_id and b.size <> v.size"},
    {"a blob belongs to no version",
     "select b.id from sv_blob b where not exists (select 1 from sv_version v where v.blob_id = b.id)"},
});

/// What a column of some name refers to, in the tables whose names begin with `tables`.
struct Link {
  std::string_view column;
  std::string_view target_table;  ///< Empty if the row that it names may be gone.
  std::string_view target_column = "id";
  std::string_view tables = "sv_";
};

constexpr auto links = std::to_array<Link>({
    {"after_id", "sv_version", "artifact_id"},
    {"environment_id", "", "", "sv_run"},
    {"artifact_id", "sv_version", "artifact_id"},
    {"author_id"},
    {"back_id", "sv_tag_move"},
    {"bindings_id", "sv_binding"},
    {"blob_id", "sv_blob"},
    {"client_id"},
    {"connection_id", "sv_version", "artifact_id"},
    {"directory_id", "sv_version", "artifact_id"},
    {"last_id"},
    {"latest_id"},
    {"move_id", "sv_tag_move"},
    {"owner_id"},
    {"parent_id", "sv_place"},
    {"place_id", "sv_place"},
    {"principal_id", "sv_principal"},
    {"replacement_id", "sv_version", "artifact_id"},
    {"resume_id", "sv_secrets"},
    {"revision", "", "", "sv_schedule"},  // Which may be a tag.
    {"revision", "sv_revision", "revision"},
    {"run_id", "sv_run", "id", "sv_run"},
    {"run_id"},
    {"schedule_id", "sv_schedule"},
    {"shard_id"},
    {"secrets_id", "sv_secrets"},
    {"user_id", "sv_principal", "id", "sv_member"},
    {"user_id"},  // A run or a schedule outlives its user.
    {"version_id", "sv_version", "id", "sv_run"},
    {"version_id", "sv_environment_version", "id", "sv_environment"},
});

void check(Connection& sql, const Rule& rule, const FaultSink& report) {
  for (const Row& row : sql.query(fmt::format("{} limit {}", rule.query, named_per_rule))) {
    report(fmt::format("{}: {}", rule.fault, row.text(0)));
  }
}

void check_column(Connection& sql, const Table& table, const Column& column, const FaultSink& report) {
  if (column.name == "id" && column.type == Column::Type::integer && table.name != "sv_repository" &&
      table.name != "sv_run") {
    check(sql,
          {fmt::format("{} has an id that the counter has not reached", table.name),
           fmt::format("select id from {} where id > (select last_id from sv_repository where id = 1)", table.name)},
          report);
  }
  const auto* link = std::ranges::find_if(
      links, [&](const Link& one) { return one.column == column.name && table.name.starts_with(one.tables); });
  if (link == links.end()) {
    // So that the tests fail until a new kind of link is listed above.
    if (column.name.ends_with("_id")) throw std::logic_error(fmt::format("no link for {}.{}", table.name, column.name));
    return;
  }
  if (link->target_table.empty()) return;
  check(sql,
        {fmt::format("{}.{} names a row that {} lacks", table.name, column.name, link->target_table),
         fmt::format("select distinct t.{1} from {0} t where t.{1} is not null and not exists ("
                     "select 1 from {2} o where o.{3} = t.{1})",
                     table.name, column.name, link->target_table, link->target_column)},
        report);
}

/// Keys are computed in C++, so SQL cannot check them.
void check_keys(Connection& sql, const FaultSink& report) {
  const auto page_after = [&](Id id) {
    return sql.query(
        "select v.id, v.path, p.path_key, d.path_key from sv_version v join sv_place p on p.id = v.place_id "
        "left join sv_place d on d.id = p.parent_id where v.id > ? order by v.id limit ?",
        {id, page_rows});
  };
  for (Rows page = page_after(0); !page.empty(); page = page_after(page.back().integer(0))) {
    for (const Row& row : page) {
      const meta::Path path(row.text(1));
      if (path.key() != row.text(2) || path.parent().key() != row.text(3)) {
        report(fmt::format("a version stands at another path's place: {}", path.text()));
      }
    }
  }
}

}  // namespace

void verify_tree(Connection& sql, const FaultSink& report) {
  for (const Rule& rule : rules) check(sql, rule, report);
  check_keys(sql, report);
  for (const Table& table : all_tables()) {
    for (const Column& column : table.columns) check_column(sql, table, column, report);
  }
}

}  // namespace samovar::store
