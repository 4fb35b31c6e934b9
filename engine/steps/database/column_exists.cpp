#include "engine/database/database_step.h"
#include "engine/steps/files/field_text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string connection;
  std::string schema;
  std::string table;
  bool has_table_field = false;
  std::string table_field;
  std::string column_field;
  std::string result;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schemaname", "Schema"});
    form.text(table, {"tablename", "Table", meta::Role::table});
    form.flag(has_table_field, {"istablenameInfield", "A field names the table"});
    form.text(table_field, {"tablenamefield", "Field with the table's name", meta::Role::field});
    form.text(column_field, {"columnnamefield", "Field with the column's name", meta::Role::field});
    form.text(result, {"resultfieldname", "Result field", meta::Role::new_field});
  }
};

class ColumnExists final : public DatabaseStep {
 public:
  ColumnExists(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step),
        schema_(step.expand(settings.schema)),
        table_(step.expand(settings.table)),
        column_field_(settings.column_field, step) {
    if (!settings.has_table_field && table_.empty()) throw CannotStart("no table is given");
    if (settings.result.empty()) throw CannotStart("no result field is given");
    if (settings.has_table_field) table_field_.emplace(settings.table_field, step);
    step.output().add({step.expand(settings.result), Type::boolean});
  }

  void run(Streams& streams) override {
    while (auto batch = streams.read()) {
      const ColumnPtr columns = column_field_(*batch);
      const ColumnPtr tables = table_field_ ? (*table_field_)(*batch) : nullptr;
      Column found(Type::boolean);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        const std::string_view table = tables ? text_in(tables, row) : table_;
        found.push(static_cast<std::uint8_t>(exists(table, text_in(columns, row))));
      }
      batch->add(std::move(found));
      streams.write(*std::move(batch));
    }
  }

 private:
  bool exists(std::string_view table, std::string_view column) const {
    if (table.empty() || column.empty()) return false;
    return database().has_column(
        table_field_ ? database().table_from_row(schema_, table) : database().table(schema_, table),
        database().sql().name(column));
  }

  std::string schema_;
  std::string table_;
  FieldText column_field_;
  std::optional<FieldText> table_field_;
};

const StepRegistration<ColumnExists, Settings> registration({
    .id = "ColumnExists",
    .label = "Column exists",
    .category = "Databases",
    .summary = "Adds whether a table has the column that a field names.",
});

}  // namespace
}  // namespace samovar::engine
