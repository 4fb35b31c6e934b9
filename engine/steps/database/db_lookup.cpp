#include <algorithm>

#include "engine/database/database_step.h"
#include "engine/database/table_lookup.h"
#include "engine/steps/database/table_columns.h"

namespace samovar::engine {
namespace {

struct Settings {
  struct Value {
    std::string column;
    std::string name;
    std::string otherwise;
    Type type = Type::none;

    void declare(meta::Form& form) {
      form.text(column, {"name", "Column"});
      form.text(name, {"rename", "Field", meta::Role::new_field});
      form.text(otherwise, {"default", "Value if no row matches"});
      form.choice(type, {"type", "Type, if the table is not there when the run begins"}, type_choices);
    }
  };

  std::string connection;
  bool caches = false;
  bool loads_all = false;
  int cache_size = 0;
  std::string schema;
  std::string table;
  std::string order_by;
  bool refuses_several = false;
  bool drops_unmatched = false;
  std::vector<KeySetting> keys;
  std::vector<Value> values;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.flag(caches, {"cache", "Remember the answers"});
    form.flag(loads_all, {"cache_load_all", "Load the whole table, and compare in memory"});
    form.integer(cache_size, {"cache_size", "Most answers to remember"});
    form.text(schema, {"lookup/schema", "Schema", meta::Code{"lookup_schema"}});
    form.text(table, {"lookup/table", "Table", meta::Role::table, meta::Code{"lookup_table"}});
    form.text(order_by, {"lookup/orderby", "Order by", meta::Code{"lookup_orderby"}});
    form.flag(refuses_several, {"lookup/fail_on_multiple", "Fail if several rows match"});
    form.flag(drops_unmatched, {"lookup/eat_row_on_failure", "Drop a row that matches none"});
    form.list(keys, {"lookup/key", "Keys", meta::Code{"lookup_key_"}});
    form.list(values, {"lookup/value", "Values", meta::Code{"return_value_"}});
  }
};

class DbLookup final : public DatabaseStep {
 public:
  DbLookup(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step), settings_(settings), operands_(step) {
    plan_.keys = keys_of(settings.keys, operands_);
    plan_.order_by = settings.order_by;
    plan_.most_answers = settings.cache_size;
    plan_.refuses_several = settings.refuses_several;
    for (const Settings::Value& value : settings.values) plan_.columns.push_back(value.column);
    const bool has_patterns = std::ranges::count(plan_.keys, Comparator::like, &Key::comparator) > 0;
    const bool is_exact = std::ranges::all_of(
        plan_.keys, [](const Key& key) { return key.is_equality() || key.comparator == Comparator::is_null; });
    if (settings.caches && settings.loads_all && !has_patterns) {
      plan_.memory = TableLookup::Memory::table;
    } else if (settings.caches && is_exact) {
      plan_.memory = TableLookup::Memory::answers;
    }
    step.learns_layout_when_opened();
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      if (!lookup_) prepare();
      pass_on(*batch, lookup_->find(*batch), streams);
    }
  }

 private:
  /// As in Kettle, a value has its column's type, whatever the settings say.
  void connected() override {
    plan_.table = database().table(context().expand(settings_.schema), context().expand(settings_.table));
    std::vector<Field> columns;
    const std::vector<std::string> names = spelled(database().sql(), plan_.columns);
    if (!names.empty()) database().attempt([&] { columns = database().describe_columns(plan_.table, names); });
    for (const Settings::Value& value : settings_.values) {
      const std::string& name = value.name.empty() ? value.column : value.name;
      const ValueOptions& options = context().value_options();
      Field field = options.new_field(name, value.type == Type::none ? Type::string : value.type);
      if (const std::size_t place = plan_.fields.size(); !columns.empty() && columns[place].type != value.type) {
        field = options.new_field(name, columns[place].type, columns[place].length, columns[place].precision);
      }
      plan_.fields.add(field);
      context().output().add(std::move(field));
    }
  }

  void prepare() {
    if (plan_.keys.empty()) throw UserError("no key is given");
    convert_to_column_types(plan_.keys, operands_, database(), plan_.table);
    for (const Field& field : plan_.fields) {
      const std::string& text = settings_.values[defaults_.size()].otherwise;
      defaults_.push_back(text.empty() ? nullptr : parse_constant(text, field, context().value_options()));
    }
    lookup_.emplace(database(), plan_, operands_, context());
  }

  void pass_on(const Batch& batch, const TableLookup::Result& result, Streams& streams) {
    context().counters().input += result.rows_read;
    Batch joined = batch;
    for (std::size_t value = 0; value < defaults_.size(); ++value) {
      joined.columns.push_back(with_default(result.values.columns[value], result.found, defaults_[value]));
    }
    Selection passed;
    auto error = result.errors.begin();
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (error != result.errors.end() && error->row == row) {
        if (!context().has_error_hop()) streams.write(joined.take(passed));
        streams.reject(batch, {row, error->field, error->message, "DBLOOKUPD001"});
        ++error;
      } else if (result.found[row] != 0 || (!settings_.drops_unmatched && !context().has_error_hop())) {
        passed.push_back(row);
      } else if (!settings_.drops_unmatched) {
        streams.reject(batch, {row, "", "No lookup found", "DBL001"});
      }
    }
    streams.write(passed.size() == batch.rows ? joined : joined.take(passed));
  }

  static ColumnPtr with_default(const ColumnPtr& values, std::span<const std::uint8_t> found,
                                const ColumnPtr& otherwise) {
    if (!otherwise || std::ranges::count(found, 0) == 0) return values;
    Column filled(values->type());
    for (std::size_t row = 0; row < found.size(); ++row) {
      found[row] != 0 ? filled.append(*values, row) : filled.append(*otherwise, 0);
    }
    return share(std::move(filled));
  }

  const Settings& settings_;
  Operands operands_;
  TableLookup::Plan plan_;
  std::vector<ColumnPtr> defaults_;  ///< Null for a null.
  std::optional<TableLookup> lookup_;
};

const StepRegistration<DbLookup, Settings> registration({
    .id = "DBLookup",
    .label = "Database lookup",
    .category = "Databases",
    .summary = "Adds the values of the row of a table that matches each row's keys.",
});

}  // namespace
}  // namespace samovar::engine
