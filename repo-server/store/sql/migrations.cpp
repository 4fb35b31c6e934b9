#include "repo-server/store/sql/migrations.h"

#include <ctime>

#include <fmt/format.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::store {
namespace {

std::string in_dialect(std::string_view sql, const Dialect& dialect) {
  return fmt::format(fmt::runtime(sql), fmt::arg("name", "varchar(255)"), fmt::arg("path", "varchar(1024)"),
                     fmt::arg("text", dialect.text), fmt::arg("bytes", dialect.bytes),
                     fmt::arg("short_key", dialect.short_key), fmt::arg("path_key", dialect.path_key),
                     fmt::arg("options", dialect.options), fmt::arg("root_key", dialect.root_key));
}

/// A statement ends with a line that ends in a semicolon.
void run_script(Connection& connection, std::string_view script) {
  std::string statement;
  for (const std::string_view line : meta::split(script, '\n')) {
    if (line.starts_with("--")) continue;
    statement.append(line).append("\n");
    if (!line.ends_with(';')) continue;
    connection.migrate(in_dialect(meta::trimmed(statement), connection.dialect()));
    statement.clear();
  }
}

}  // namespace

void migrate(const Database& database, const std::vector<std::string_view>& scripts) {
  migrate(*database.connect(), scripts);
}

void migrate(Connection& connection, const std::vector<std::string_view>& scripts) {
  connection.begin_migration();
  run_script(
      connection,
      "create table if not exists sv_migration (number bigint primary key, applied_at bigint not null) {options};");
  std::int64_t number = connection.query("select max(number) from sv_migration").front().integer(0);
  if (number > std::ssize(scripts)) {
    throw UserError("the database is from a newer Samovar: it has schema {}, and this release knows up to {}", number,
                    scripts.size());
  }
  while (number < std::ssize(scripts)) {
    run_script(connection, scripts[number++]);
    connection.query("insert into sv_migration (number, applied_at) values (?, ?)", {number, std::time(nullptr)});
  }
  connection.execute("commit");
}

}  // namespace samovar::store
