#include "engine/database/database_step.h"
#include "engine/steps/files/field_text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string connection;
  std::string schema;
  std::string field;
  std::string result;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schemaname", "Schema"});
    form.text(field, {"tablenamefield", "Field with the table's name", meta::Role::field});
    form.text(result, {"resultfieldname", "Result field", meta::Role::new_field});
  }
};

class TableExists final : public DatabaseStep {
 public:
  TableExists(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step), schema_(step.expand(settings.schema)), names_(settings.field, step) {
    if (settings.result.empty()) throw UserError("no result field is given");
    step.output().add({step.expand(settings.result), Type::boolean});
  }

  void run(Streams& streams) override {
    while (auto batch = streams.read()) {
      const ColumnPtr names = names_(*batch);
      Column found(Type::boolean);
      for (const std::string_view name : names->values<std::string_view>()) {
        const bool exists = !name.empty() && database().has_table(database().table_from_row(schema_, name));
        found.push(static_cast<std::uint8_t>(exists));
      }
      batch->add(std::move(found));
      streams.write(*std::move(batch));
    }
  }

 private:
  std::string schema_;
  FieldText names_;
};

const StepRegistration<TableExists, Settings> registration({
    .id = "TableExists",
    .label = "Table exists",
    .category = "Databases",
    .summary = "Adds whether the table or view that a field names exists.",
});

}  // namespace
}  // namespace samovar::engine
