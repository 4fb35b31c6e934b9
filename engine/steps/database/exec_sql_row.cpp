#include "engine/database/database_step.h"
#include "engine/database/script.h"
#include "engine/runtime/session.h"
#include "engine/steps/database/count_fields.h"
#include "engine/steps/files/field_text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string connection;
  std::string field;
  int commit_size = 0;
  bool names_file = false;
  bool is_one_statement = true;
  CountFields counts;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(field, {"sql_field", "Field with the SQL", meta::Role::field});
    form.integer(commit_size, {"commit", "Rows in each commit"});
    form.flag(names_file, {"sqlFromfile", "The field names a file of SQL"});
    form.flag(is_one_statement, {"sendOneStatement", "Send as one statement"});
    counts.declare(form);
  }
};

class ExecSqlRow final : public DatabaseStep {
 public:
  ExecSqlRow(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step), settings_(settings), scripts_(settings.field, step) {
    settings.counts.add_to_output(step);
  }

  void run(Streams& streams) override {
    if (settings_.commit_size > 0) use_transactions();
    std::int64_t done = 0;
    while (const auto batch = streams.read()) {
      const ColumnPtr texts = scripts_(*batch);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        SqlCounts counts;
        const auto run_row = [&] {
          counts = database().run_script(script_of(text_in(texts, row)), settings_.is_one_statement);
        };
        if (!try_row(streams, *batch, row, "ExecSQLRow001", run_row)) continue;
        if (settings_.commit_size > 0 && ++done % settings_.commit_size == 0) commit();
        settings_.counts.pass_on(*batch, row, counts, streams);
      }
    }
  }

 private:
  std::string script_of(std::string_view text) const {
    if (!settings_.names_file) return std::string(text);
    try {
      return read_script(Location::parse(text, context().variables()), context().session().repository());
    } catch (const UserError& error) {
      throw SqlError(error.what(), false);
    }
  }

  const Settings& settings_;
  FieldText scripts_;
};

const StepRegistration<ExecSqlRow, Settings> registration({
    .id = "ExecSQLRow",
    .label = "Execute row SQL script",
    .category = "Databases",
    .summary = "Runs the SQL that a field holds, or that is in the file it names.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
