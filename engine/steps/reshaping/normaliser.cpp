#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/setting_values.h"
#include "engine/text/measures.h"

namespace samovar::engine {
namespace {

struct Item {
  std::string field;
  std::string type;
  std::string new_field;

  void declare(meta::Form& form) {
    form.text(field, {"name", "Field", meta::Role::field});
    form.text(type, {"value", "Type of the row that its value goes to"});
    form.text(new_field, {"norm", "New field that its value goes to", meta::Role::new_field});
  }
};

struct Settings {
  std::string type_field;
  std::vector<Item> items;

  void declare(meta::Form& form) {
    form.text(type_field, {"typefield", "Field for the type", meta::Role::new_field});
    form.list(items, {"fields/field", "Fields", meta::Code{"field_"}});
  }
};

/// In the order of first mention.
std::size_t number_of(const std::string& name, std::vector<std::string>& names) {
  const std::size_t number = std::ranges::find(names, name) - names.begin();
  if (number == names.size()) names.push_back(name);
  return number;
}

class Normaliser final : public BatchStep {
 public:
  Normaliser(const Settings& settings, StepContext& context) : batch_rows_(context.batch_rows()) {
    const Layout& input = context.input();
    std::vector<std::string> types;
    std::vector<std::string> names;
    Columns used;
    std::int64_t longest = 0;
    for (const Item& item : settings.items) {
      const std::size_t column = used.emplace_back(input.require(item.field));
      const std::size_t type = number_of(item.type, types);
      const std::size_t number = number_of(item.new_field, names);
      if (number == measures_.size()) {
        measures_.push_back({input[column]});
        measures_.back().field.name = item.new_field;
      }
      Measure& measure = measures_[number];
      measure.sources.resize(types.size());
      if (measure.sources[type]) throw UserError("two fields go to '{}' for the type '{}'", item.new_field, item.type);
      measure.sources[type] = {column, Converter(input[column], measure.field, context.value_options())};
      longest = std::max(longest, java_length(item.type));
    }
    for (const std::string& type : types) push_text(type, types_);

    // As in Kettle, a new name must differ even from those of the fields that go.
    Layout& output = context.output();
    output.add({settings.type_field, Type::string, static_cast<int>(longest)});
    for (const Measure& measure : measures_) output.add(measure.field);
    output = only(columns_but(used, output), output);
    kept_ = columns_but(used, input);
  }

  /// Emits more rows than came, and so rejects none.
  void process(const Batch& batch, BatchOutput& output) const override {
    if (types_.size() == 0) return;
    const std::size_t at_once = std::max<std::size_t>(batch_rows_ / types_.size(), 1);
    for (std::size_t first = 0; first < batch.rows; first += at_once) {
      output.emit(normalised(batch.slice(first, std::min(first + at_once, batch.rows))));
    }
  }

 private:
  struct Source {
    std::size_t column = 0;
    Converter convert;
  };
  struct Measure {
    Field field;
    std::vector<std::optional<Source>> sources;  ///< By type.
  };

  Batch normalised(const Batch& batch) const {
    Selection rows;
    Selection types;
    Selection stacked_rows;
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      for (std::uint32_t type = 0; type < types_.size(); ++type) {
        rows.push_back(row);
        types.push_back(type);
        stacked_rows.push_back(type * batch.rows + row);
      }
    }
    Batch result = only(kept_, batch).take(rows);
    result.add(types_.take(types));
    for (const Measure& measure : measures_) {
      Column stacked(measure.field.type);
      for (std::size_t type = 0; type < types_.size(); ++type) {
        const Source* source =
            type < measure.sources.size() && measure.sources[type] ? &*measure.sources[type] : nullptr;
        const ColumnPtr values = source != nullptr ? source->convert(batch.columns[source->column])
                                                   : share(Column::of_nulls(stacked.type(), batch.rows));
        stacked.append(*values, 0, batch.rows);
      }
      result.add(stacked.take(stacked_rows));
    }
    return result;
  }

  std::size_t batch_rows_;
  Columns kept_;
  Column types_{Type::string};
  std::vector<Measure> measures_;
};

const StepRegistration<Normaliser, Settings> registration({
    .id = "Normaliser",
    .label = "Row normaliser",
    .category = "Transform",
    .summary = "Turns columns into rows: each row is repeated for each type, with the values of that type's fields.",
});

}  // namespace
}  // namespace samovar::engine
