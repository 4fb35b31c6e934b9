#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/joining/spilled_table.h"
#include "engine/value/java_text.h"
#include "engine/value/key_index.h"

namespace samovar::engine {
namespace {

struct Key {
  std::string field;
  std::string lookup_field;

  void declare(meta::Form& form) {
    form.text(field, {"name", "Field", meta::Role::field});
    form.text(lookup_field, {"field", "Lookup field"});
  }
};

struct Value {
  std::string lookup_field;
  std::string name;
  std::string default_text;
  Type type = Type::none;

  void declare(meta::Form& form) {
    form.text(lookup_field, {"name", "Lookup field"});
    form.text(name, {"rename", "New name", meta::Role::new_field});
    form.text(default_text, {"default", "Value if no row matches"});
    form.choice(type, {"type", "Type of that value"}, type_choices);
  }
};

struct Settings {
  std::string lookup_step;
  std::vector<Key> keys;
  std::vector<Value> values;

  void declare(meta::Form& form) {
    form.text(lookup_step, {"from", "Lookup step", meta::Role::info_step, meta::Code{"lookup_from_step"}});
    form.ignored({"input_sorted", "The lookup rows are sorted"});
    form.ignored({"preserve_memory", "Save memory"});
    form.ignored({"sorted_list", "Keep a sorted list"});
    form.ignored({"integer_pair", "Key and value are one Integer each"});
    form.list(keys, {"lookup/key", "Keys", meta::Code{"lookup_key_"}});
    form.list(values, {"lookup/value", "Fields to bring", meta::Code{"return_value_"}});
  }
};

/// As in Kettle, a default that does not fit is null, and a Boolean one is false unless it says otherwise.
ColumnPtr default_of(const Value& value, const Field& field, const ValueOptions& options) {
  const std::string_view text =
      value.type == Type::boolean && value.default_text.empty() ? "N" : std::string_view(value.default_text);
  Column given(Type::string);
  given.push(given.keep(text));
  const ColumnPtr column = share(std::move(given));
  std::vector<RowError> errors;
  ColumnPtr plain = Converter::from_text({.type = field.type}, options)(column, errors);
  if (text.empty()) return share(Column::of_nulls(field.type, 1));
  return errors.empty() ? plain : Converter::from_text(field, options)(column, errors);
}

class StreamLookup final : public BatchStep {
 public:
  StreamLookup(const Settings& settings, StepContext& context)
      : source_(context.info(settings.lookup_step)),
        lookup_keys_(context.value_options()),
        main_keys_(context.value_options()),
        session_(context.session()),
        memory_(session_.memory()) {
    const Layout& lookup = context.input(source_);
    if (settings.keys.empty()) throw UserError("no keys are given");
    for (const Key& key : settings.keys) {
      const std::size_t lookup_column = lookup.require(key.lookup_field);
      const std::size_t column = context.input().require(key.field);
      const Field& field = lookup[lookup_column];
      const Field exact{.type = field.type, .trim = field.trim};
      lookup_keys_.add(lookup_column, exact);
      main_keys_.add(conversions_.size(), exact);
      conversions_.emplace_back(column, key_conversion(context.input()[column], field, context.value_options()));
    }
    for (const Value& value : settings.values) {
      value_columns_.push_back(lookup.require(value.lookup_field));
      Field field = lookup[value_columns_.back()];
      if (!value.name.empty()) field.name = value.name;
      defaults_.columns.push_back(default_of(value, field, context.value_options()));
      value_layout_.add(field);
      context.output().add(std::move(field));
    }
  }

  /// Row 0 of the table holds the defaults. Rows that come after the memory budget is spent go to disk.
  void prepare(Streams& streams) override {
    BatchBuilder table(value_layout_);
    table.append(defaults_, 0, 1);
    std::size_t bytes = 0;
    while (const auto batch = streams.read(source_)) {
      const ColumnPtr keys = share(lookup_keys_(*batch));
      const Batch values = only(value_columns_, *batch);
      if (overflow_) {
        overflow_->add(keys, values);
        continue;
      }
      std::uint32_t row = table.rows();
      const Selection numbers = index_.add(*keys);
      row_of_key_.resize(index_.size());
      for (const std::uint32_t number : numbers) row_of_key_[number] = row++;
      table.append(values, 0, values.rows);
      bytes += values.bytes();
      // Tables double as they grow, so the next doubling has to fit too.
      if (!memory_.resize(2 * (bytes + index_.bytes()))) overflow_.emplace(session_);
    }
    table_ = table.finish();
    if (overflow_) overflow_->seal();
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch keys{batch.rows};
    std::vector<RowError> errors;
    for (const auto& [column, convert] : conversions_) keys.columns.push_back(convert(batch.columns[column], errors));
    output.reject(std::move(errors));

    const Column encoded = main_keys_(keys);
    Selection rows = index_.find(encoded);
    for (std::uint32_t& row : rows) row = row == no_row ? 0 : row_of_key_[row];
    Batch result = batch;
    const Batch found = table_.take(rows);
    result.add(overflow_ ? unpack(value_layout_, overflow_->find(encoded, pack(found))) : found);
    output.emit(std::move(result));
  }

 private:
  using Conversion = std::function<ColumnPtr(const ColumnPtr&, std::vector<RowError>&)>;

  /// A number is looked up among Strings by its plain digits, whatever its mask.
  static Conversion key_conversion(const Field& from, const Field& to, const ValueOptions& options) {
    if (to.type == Type::string && (from.type == Type::integer || from.type == Type::number)) {
      return [](const ColumnPtr& column, std::vector<RowError>& /*errors*/) { return java_text(*column); };
    }
    return converter_to(to.type, from, options);
  }

  Input source_;
  KeyEncoder lookup_keys_;
  KeyEncoder main_keys_;
  std::vector<std::pair<std::size_t, Conversion>> conversions_;
  Columns value_columns_;
  Layout value_layout_;
  Batch defaults_{1};

  Session& session_;
  MemoryBudget::Share memory_;
  KeyIndex index_;
  Selection row_of_key_;
  Batch table_;
  std::optional<SpilledTable> overflow_;
};

const StepRegistration<StreamLookup, Settings> registration({
    .id = "StreamLookup",
    .label = "Stream lookup",
    .category = "Lookup",
    .summary = "Adds fields from the last row of another step that has the same key.",
});

}  // namespace
}  // namespace samovar::engine
