#include "engine/entries/database/database_entry.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string connection;
  std::string schema;
  std::string table;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schemaname", "Schema"});
    form.text(table, {"tablename", "Table", meta::Role::table});
  }
};

bool run(const Settings& settings, EntryContext& context) {
  return with_database(settings.connection, context, [&](Database& database) {
    return database.has_table(database.table(context.expand(settings.schema), context.expand(settings.table)));
  });
}

const EntryRegistration<Settings, run> registration({
    .id = "TABLE_EXISTS",
    .label = "Table exists",
    .category = "Databases",
    .summary = "Is true if a table or view exists.",
});

}  // namespace
}  // namespace samovar::engine
