#include "engine/steps/database/dimension_lookup.h"

#include <utility>

#include "engine/database/table_lookup.h"
#include "engine/steps/database/table_columns.h"

namespace samovar::engine::dimension {
namespace {

class DimensionReader final : public DatabaseStep {
 public:
  DimensionReader(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step),
        settings_(settings),
        operands_(step),
        validity_(settings, operands_, step) {
    if (settings.technical_key.empty()) throw UserError("no technical key is given");
    if (!settings.attributes.empty()) step.learns_layout_when_opened();
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      if (!lookup_) prepare();
      TableLookup::Result result = lookup_->find(*batch);
      context().counters().input += result.lookups;
      for (std::size_t row = 0; validity_.date_field && row < batch->rows; ++row) {
        if ((*batch)[*validity_.date_field].is_null(row)) result.errors.push_back(validity_.missing_date(row));
      }
      if (!result.errors.empty()) streams.reject(*batch, std::ranges::min(result.errors, {}, &RowError::row));
      Column keys(Type::integer, batch->rows);
      const std::int64_t unknown = settings_.unknown_key(database().sql().family());
      std::ranges::transform(result.found, result.values[0].values<std::int64_t>(), keys.values<std::int64_t>().begin(),
                             [&](std::uint8_t is_found, std::int64_t key) { return is_found != 0 ? key : unknown; });
      result.values.columns.front() = share(std::move(keys));
      Batch joined = *batch;
      joined.add(result.values);
      streams.write(std::move(joined));
    }
  }

 private:
  void connected() override {
    validity_.suit(database().sql().family());
    plan_.table = database().table(context().expand(settings_.schema), context().expand(settings_.table));
    plan_.columns.push_back(settings_.technical_key);
    plan_.fields.add({settings_.technical_key, Type::integer});
    if (settings_.attributes.empty()) return;
    for (const Settings::Attribute& attribute : settings_.attributes) plan_.columns.push_back(attribute.column);
    const std::vector<Field> columns =
        require_columns(database(), plan_.table, spelled(database().sql(), plan_.columns));
    for (const Settings::Attribute& attribute : settings_.attributes) {
      const Field& column = columns[plan_.fields.size()];
      const Field field = context().value_options().new_field(attribute.field.empty() ? column.name : attribute.field,
                                                              column.type, column.length, column.precision);
      plan_.fields.add(field);
      context().output().add(field);
    }
  }

  void prepare() {
    plan_.keys = validity_.keys;
    plan_.most_answers = settings_.cache_size;
    if (settings_.cache_size >= 0) plan_.memory = TableLookup::Memory::answers;
    if (!settings_.version_column.empty()) {
      const SqlSpelling& sql = database().sql();
      plan_.order_by =
          fmt::format("{} DESC, {} DESC", sql.name(settings_.version_column), sql.name(settings_.technical_key));
    }
    if (settings_.preloads) {
      plan_.memory = TableLookup::Memory::table;
      convert_to_column_types(plan_.keys, operands_, database(), plan_.table);
    }
    lookup_.emplace(database(), plan_, operands_, context());
  }

  const Settings& settings_;
  Operands operands_;
  Validity validity_;
  TableLookup::Plan plan_;
  std::optional<TableLookup> lookup_;
};

std::unique_ptr<Step> make(const Settings& settings, StepContext& context) {
  // A row's several statements could not be taken back alone.
  if (context.has_error_hop()) throw UserError("as in Kettle, this step cannot have an error hop");
  if (settings.updates) return make_updater(settings, context);
  return std::make_unique<DimensionReader>(settings, context);
}

meta::Effect effect_of(const meta::Element& step) {
  return step.flag_at("update") ? meta::Effect::other : meta::Effect::none;
}

const FactoryRegistration<Settings, make> registration({
    .id = "DimensionLookup",
    .label = "Dimension lookup/update",
    .category = "Databases",
    .summary = "Adds the technical key of the version of a slowly changing dimension that is valid for each row, and "
               "can keep the dimension up to date.",
    .effect = meta::Effect::other,
    .effect_of = effect_of,
});

}  // namespace
}  // namespace samovar::engine::dimension
