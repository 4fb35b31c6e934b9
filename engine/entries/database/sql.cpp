#include "engine/database/script.h"
#include "engine/entries/database/database_entry.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string connection;
  std::string sql;
  bool replaces_variables = false;
  bool is_in_file = false;
  std::string file;
  bool is_one_statement = false;

  void declare(meta::Form& form) {
    // This entry alone writes its flags as letters of true and false.
    constexpr auto letters = std::to_array<meta::Choice<bool>>({{"T", true}, {"F", false}, {"Y", false}, {"N", false}});
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(sql, {"sql", "SQL", meta::Role::sql});
    form.choice(replaces_variables, {"useVariableSubstitution", "Replace variables"}, letters);
    form.choice(is_in_file, {"sqlfromfile", "Take the SQL from a file"}, letters);
    form.text(file, {"sqlfilename", "File", meta::Role::file_read});
    form.choice(is_one_statement, {"sendOneStatement", "Send as one statement"}, letters);
  }
};

bool run(const Settings& settings, EntryContext& context) {
  std::string script = settings.is_in_file
                           ? read_script(Location::parse(context.expand(settings.file), context.variables()),
                                         context.session.repository())
                           : settings.sql;
  if (settings.replaces_variables) script = context.expand(script);
  return with_database(settings.connection, context, [&](Database& database) {
    database.run_script(script, settings.is_one_statement);
    return true;
  });
}

const EntryRegistration<Settings, run> registration({
    .id = "SQL",
    .label = "SQL",
    .category = "Databases",
    .summary = "Runs a script, and commits each statement as it goes.",
});

}  // namespace
}  // namespace samovar::engine
