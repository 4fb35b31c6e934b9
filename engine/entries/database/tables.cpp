#include "engine/database/script.h"
#include "engine/entries/database/database_entry.h"

namespace samovar::engine {
namespace {

struct ColumnsSettings {
  struct Wanted {
    std::string name;

    void declare(meta::Form& form) { form.text(name, {"name", "Column"}); }
  };

  std::string connection;
  std::string schema;
  std::string table;
  std::vector<Wanted> columns;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schemaname", "Schema"});
    form.text(table, {"tablename", "Table", meta::Role::table});
    form.list(columns, {"fields/field", "Columns"});
  }
};

bool columns_exist(const ColumnsSettings& settings, EntryContext& context) {
  return with_database(settings.connection, context, [&](Database& database) {
    const std::string table = database.table(context.expand(settings.schema), context.expand(settings.table));
    if (!database.has_table(table)) throw UserError("there is no table {}", table);
    std::vector<std::string> missing;
    for (const ColumnsSettings::Wanted& wanted : settings.columns) {
      std::string column = database.sql().name(context.expand(wanted.name));
      if (!database.has_column(table, column)) missing.push_back(std::move(column));
    }
    context.result.lines.written = std::ssize(settings.columns) - std::ssize(missing);
    if (!missing.empty()) throw UserError("the table {} lacks {}", table, comma_list(missing));
    return true;
  });
}

const EntryRegistration<ColumnsSettings, columns_exist> columns_registration({
    .id = "COLUMNS_EXIST",
    .label = "Columns exist in a table",
    .category = "Databases",
    .summary = "Is true if a table has all the listed columns.",
});

struct TruncateSettings {
  struct Table {
    std::string name;
    std::string schema;

    void declare(meta::Form& form) {
      form.text(name, {"name", "Table", meta::Role::table});
      form.text(schema, {"schemaname", "Schema"});
    }
  };

  std::string connection;
  bool takes_rows = false;
  std::vector<Table> tables;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.flag(takes_rows, {"arg_from_previous", "Take the tables and schemas from the result rows"});
    form.list(tables, {"fields/field", "Tables"});
  }
};

bool truncate_tables(const TruncateSettings& settings, EntryContext& context) {
  if (settings.takes_rows && context.result.rows.batches.empty()) return true;
  return with_database(settings.connection, context, [&](Database& database) {
    const SqlSpelling& sql = database.sql();
    context.result.lines.deleted = 0;
    const auto truncate = [&](const std::string& schema, const std::string& name) {
      if (name.empty()) return context.log.basic("A table with no name is passed over");
      const bool is_data = settings.takes_rows;
      const std::string table = is_data ? database.table_from_row(schema.empty() ? "" : sql.name(schema), name)
                                        : database.table(schema, name);
      const auto refusal = database.attempt([&] { database.execute(plain_statement(sql.truncate(table))); });
      if (refusal) throw UserError("cannot empty the table {}: {}", table, *refusal);
      ++context.result.lines.deleted;
    };
    if (settings.takes_rows) {
      for (const auto& row : context.rows_as_text()) truncate(row.size() > 1 ? row[1] : "", row.empty() ? "" : row[0]);
    } else {
      for (const auto& table : settings.tables) truncate(context.expand(table.schema), context.expand(table.name));
    }
    return true;
  });
}

const EntryRegistration<TruncateSettings, truncate_tables> truncate_registration({
    .id = "TRUNCATE_TABLES",
    .label = "Truncate tables",
    .category = "Databases",
    .summary = "Empties tables one after another, and fails at the first that cannot be emptied.",
});

}  // namespace
}  // namespace samovar::engine
