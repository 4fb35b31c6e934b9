#include "engine/database/database_step.h"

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
        column_field_(step.input().require(settings.column_field)) {
    if (!settings.has_table_field && table_.empty()) throw CannotStart("no table is given");
    if (settings.result.empty()) throw CannotStart("no result field is given");
    if (settings.has_table_field) table_field_ = step.input().require(settings.table_field);
    step.output().add({step.expand(settings.result), Type::boolean});
  }

  void run(Streams& streams) override {
    while (auto batch = streams.read()) {
      const ColumnPtr columns = text_of(*batch, column_field_);
      const ColumnPtr tables = table_field_ ? text_of(*batch, *table_field_) : nullptr;
      Column found(Type::boolean);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        const std::string_view table = tables ? tables->values<std::string_view>()[row] : table_;
        found.push(static_cast<std::uint8_t>(exists(table, columns->values<std::string_view>()[row])));
      }
      batch->add(std::move(found));
      streams.write(*std::move(batch));
    }
  }

 private:
  ColumnPtr text_of(const Batch& batch, std::size_t field) const {
    return Converter::to_text(context().input()[field], context().value_options())(batch.columns[field]);
  }

  bool exists(std::string_view table, std::string_view column) const {
    if (table.empty() || column.empty()) return false;
    return database().has_column(
        table_field_ ? database().table_from_row(schema_, table) : database().table(schema_, table),
        database().sql().name(column));
  }

  std::string schema_;
  std::string table_;
  std::size_t column_field_;
  std::optional<std::size_t> table_field_;
};

const StepRegistration<ColumnExists, Settings> registration({
    .id = "ColumnExists",
    .label = "Column exists",
    .category = "Databases",
    .summary = "Adds whether a table has the column that a field names.",
});

}  // namespace
}  // namespace samovar::engine
