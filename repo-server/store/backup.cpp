#include "repo-server/store/backup.h"

#include <filesystem>
#include <ranges>

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/backup_file.h"
#include "repo-server/store/sql/inserter.h"
#include "repo-server/store/sql/migrations.h"
#include "repo-server/store/sql/schema.h"

namespace samovar::store {
namespace {

constexpr std::string_view magic = "samovar backup ";
constexpr std::string_view format_version = "1";

std::string heading_of(const Table& table) { return fmt::format("table {} ({})", table.name, table.column_list()); }

BackupSummary summary_of(Connection& sql) {
  const Row row = sql.query("select head, key_fingerprint from sv_repository where id = 1").at(0);
  return {.head = row.integer(0), .key_fingerprint = row.text(1)};
}

/// Returns the number of the schema.
std::size_t read_header(BackupReader& reader) {
  if (reader.read(magic.size()) != magic) reader.refuse("it does not begin like one");
  const std::string version = reader.read_until('\n');
  const std::string word = reader.read_until(' ');
  const std::size_t schema = meta::parse_integer<std::size_t>(reader.read_until('\n')).value_or(0);
  if (version != format_version || schema > migration_scripts().size()) {
    throw UserError("the backup is from a newer Samovar; restore it with that release or a later one");
  }
  if (word != "schema" || schema == 0) reader.refuse("it names no schema");
  return schema;
}

void require_replaceable(const std::string& file) {
  namespace fs = std::filesystem;
  if (!fs::exists(file)) return;
  bool is_backup = false;
  try {
    is_backup = fs::is_regular_file(file) && (fs::is_empty(file) || BackupReader(file).read(magic.size()) == magic);
  } catch (const UserError&) {
    is_backup = false;
  }
  if (!is_backup) throw UserError("{} exists and is not a backup, so it is left alone", file);
}

/// A database with no tables, or with those that an earlier restore made and left empty.
void require_empty(Connection& sql, std::string_view lock) {
  const Row counter = sql.query(fmt::format("select head, last_id from sv_repository where id = 1{}", lock)).at(0);
  if (counter.integer(0) != 0 || counter.integer(1) != 0) {
    throw UserError(
        "the database holds a repository already; restore into an empty one, before any server starts on it");
  }
}

bool has_schema(Connection& sql) {
  try {
    return schema_of(sql) > 0;
  } catch (const UserError&) {
    return false;
  }
}

std::int64_t load_table(Connection& sql, BackupReader& reader, const Table& table) {
  if (reader.read_until('\n') != heading_of(table)) reader.refuse(fmt::format("{} is not in its place", table.name));
  Inserter inserter(sql, table.name);
  std::vector<Value> values(table.columns.size());
  std::int64_t count = 0;
  for (; reader.peek() == '+'; ++count) {
    const BackupRow cells = reader.read_row(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] = table.columns[index].value_of(cells[index]);
    }
    inserter.add(values);
  }
  inserter.flush();
  return count;
}

}  // namespace

BackupSummary write_backup(const Database& database, const std::string& file) {
  require_replaceable(file);
  const std::unique_ptr<Connection> sql = database.connect();
  sql->begin_snapshot();
  const std::size_t schema = schema_of(*sql);
  BackupSummary summary = summary_of(*sql);
  BackupWriter writer(file);
  writer.write(fmt::format("{}{}\nschema {}\n", magic, format_version, schema));
  for (const Table& table : tables_of_schema(schema)) {
    writer.write(heading_of(table) + "\n");
    scan_table(*sql, table, [&](const Row& row) {
      writer.write_row(row.cells);
      ++summary.rows;
    });
  }
  writer.write(fmt::format("end {}\n", summary.rows));
  writer.finish();
  return summary;
}

void check_backup(const std::string& file) {
  BackupReader reader(file);
  read_header(reader);
  reader.skip_to_end();
}

BackupSummary restore_backup(Database& database, const std::string& file) {
  BackupReader reader(file);
  std::vector<std::string_view> scripts = migration_scripts();
  scripts.resize(read_header(reader));
  const std::vector<Table> tables = tables_of_schema(scripts.size());
  database.read([](Connection& sql) {
    if (has_schema(sql)) require_empty(sql, "");
  });
  migrate(database, scripts);

  BackupSummary summary;
  database.write([&](Connection& sql) {
    require_empty(sql, sql.dialect().for_update);
    // The backup has its own copies of the rows that the migrations insert.
    for (const Table& table : std::views::reverse(tables)) sql.execute("delete from " + table.name);
    std::int64_t rows = 0;
    for (const Table& table : tables) rows += load_table(sql, reader, table);
    if (reader.read_until('\n') != fmt::format("end {}", rows) || !reader.at_end()) reader.refuse("rows are missing");
    summary = summary_of(sql);
    summary.rows = rows;
    audit(sql, Actor(), {.action = "restore", .revision = summary.head});
  });
  migrate(database);
  return summary;
}

}  // namespace samovar::store
