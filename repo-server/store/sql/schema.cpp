#include "repo-server/store/sql/schema.h"

#include <fmt/format.h>

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/store/sql/migrations.h"

namespace samovar::store {
namespace {

constexpr std::int64_t page_rows = 2000;
constexpr std::int64_t page_bytes = 4 << 20;

Column::Type type_named(std::string_view declared) {
  if (meta::equal_ignoring_ascii_case(declared, "bigint")) return Column::Type::integer;
  return meta::equal_ignoring_ascii_case(declared, "blob") ? Column::Type::bytes : Column::Type::text;
}

Table describe(Connection& model, const std::string& name) {
  Table table{name};
  for (const Row& row : model.query("select name, type from pragma_table_info(?) order by cid", {name})) {
    table.columns.push_back({row.text(0), type_named(row.text(1))});
  }
  for (const Row& row : model.query("select cid from pragma_table_info(?) where pk > 0 order by pk", {name})) {
    table.key.push_back(row.integer(0));
  }
  if (table.key.empty()) throw std::logic_error(name + " needs a primary key");
  return table;
}

/// The next rows after `last` that share with it the key's columns before the `depth`th. With a depth of 0, the
/// table's first rows. MySQL would not follow an index for a comparison of whole keys.
Rows page_after(Connection& sql, const Table& table, const Row& last, std::size_t depth) {
  std::string rest = "from " + table.name;
  std::vector<Value> values;
  std::vector<std::string_view> order;
  for (const std::size_t index : table.key) {
    const Column& column = table.columns[index];
    order.emplace_back(column.name);
    if (order.size() > depth) continue;
    rest += fmt::format(" {} {} {} ?", values.empty() ? "where" : "and", column.name, order.size() < depth ? "=" : ">");
    values.push_back(column.value_of(last.cells[index]));
  }
  rest += fmt::format(" order by {} limit ?", fmt::join(order, ", "));
  values.emplace_back(page_rows);

  std::string size = "0";
  for (const Column& column : table.columns) {
    if (column.type != Column::Type::integer) size += fmt::format(" + coalesce(length({}), 0)", column.name);
  }
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  for (const Row& row : sql.run(fmt::format("select {} {}", size, rest), values)) {
    ++count;
    bytes += row.integer(0);
    if (bytes >= page_bytes) break;
  }
  values.back() = count;
  return sql.run(fmt::format("select {} {}", table.column_list(), rest), values);
}

}  // namespace

Value Column::value_of(const std::optional<std::string>& cell) const {
  if (!cell) return nullptr;
  if (type == Type::integer) return meta::parse_integer<std::int64_t>(*cell).value();
  return type == Type::bytes ? Value(Bytes{*cell}) : Value(std::string_view(*cell));
}

std::string Table::column_list() const {
  std::string list;
  for (const Column& column : columns) list.append(list.empty() ? "" : ", ").append(column.name);
  return list;
}

std::vector<Table> tables_of_schema(std::size_t number) {
  std::vector<std::string_view> scripts = migration_scripts();
  scripts.resize(number);
  const std::unique_ptr<Connection> model = connect_sqlite(":memory:");
  migrate(*model, scripts);
  std::vector<Table> tables;
  for (const Row& row :
       model->query("select name from sqlite_master where type = 'table' and name <> 'sv_migration' order by rowid")) {
    tables.push_back(describe(*model, row.text(0)));
  }
  return tables;
}

const std::vector<Table>& all_tables() {
  static const std::vector<Table> tables = tables_of_schema(migration_scripts().size());
  return tables;
}

std::size_t schema_of(Connection& sql) {
  std::size_t number = 0;
  try {
    number = sql.query("select max(number) from sv_migration").at(0).integer(0);
  } catch (const Unavailable&) {
    throw;
  } catch (const std::runtime_error& failure) {
    throw UserError("the database holds no repository: {}", failure.what());
  }
  if (number > migration_scripts().size()) throw UserError("the database is from a newer Samovar");
  return number;
}

void scan_table(Connection& sql, const Table& table, const std::function<void(const Row&)>& visit) {
  for (Rows page = page_after(sql, table, {}, 0); !page.empty();) {
    for (const Row& row : page) visit(row);
    const Row last = std::move(page.back());
    page.clear();
    for (std::size_t depth = table.key.size(); depth > 0 && page.empty(); --depth) {
      page = page_after(sql, table, last, depth);
    }
  }
}

}  // namespace samovar::store
