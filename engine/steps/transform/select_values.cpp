#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "engine/runtime/step.h"
#include "engine/runtime/variables.h"

namespace samovar::engine {
namespace {

/// For a length or a precision: leave it as it is.
constexpr int unchanged = -2;

struct Selected {
  std::string name;
  std::string rename;
  int length = unchanged;
  int precision = unchanged;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Field", meta::Role::field});
    form.text(rename, {"rename", "Rename to", meta::Role::new_field});
    form.integer(length, {"length", "Length"});
    form.integer(precision, {"precision", "Precision"});
  }

  void apply_to(Field& field) const {
    if (!rename.empty()) field.name = rename;
    if (length != unchanged) field.length = length;
    if (precision != unchanged) field.precision = precision;
  }
};

struct Removed {
  std::string name;

  void declare(meta::Form& form) { form.text(name, {"name", "Field", meta::Role::field}); }
};

struct Changed : Selected {
  Field format;
  bool ends_laziness = false;

  void declare(meta::Form& form) {
    Selected::declare(form);
    form.choice(format.type, {"type", "Type"}, type_choices);
    form.text(format.mask, {"conversion_mask", "Format"});
    form.flag(format.lenient_dates, {"date_format_lenient", "Lenient dates"});
    form.text(format.locale, {"date_format_locale", "Date locale"});
    form.text(format.time_zone, {"date_format_timezone", "Time zone"});
    form.flag(format.lenient_numbers,
              {"lenient_string_to_number", "Lenient numbers", meta::Code{"lenient_string_to_number"}});
    form.text(format.encoding, {"encoding", "Encoding"});
    form.text(format.decimal_symbol, {"decimal_symbol", "Decimal symbol", meta::Code{"meta_edecimal_symbol"}});
    form.text(format.grouping_symbol, {"grouping_symbol", "Grouping symbol"});
    form.text(format.currency_symbol, {"currency_symbol", "Currency symbol"});
    form.choice(ends_laziness, {"storage_type", "Binary to normal"}, {{"binary-string", false}, {"normal", true}});
  }

  void apply_format_to(Field& field) const {
    const Field before = field;
    for (const auto text :
         {&Field::mask, &Field::encoding, &Field::decimal_symbol, &Field::grouping_symbol, &Field::currency_symbol}) {
      if (!(format.*text).empty()) field.*text = format.*text;
    }
    field.lenient_dates = format.lenient_dates;
    field.lenient_numbers = format.lenient_numbers;
    field.locale = format.locale;
    field.time_zone = format.time_zone;
    if (ends_laziness || field.mask != before.mask || field.locale != before.locale ||
        field.time_zone != before.time_zone) {
      field.lazy = false;
    }
  }
};

struct Settings {
  std::vector<Selected> selected;
  bool keeps_others = false;
  std::vector<Removed> removed;
  std::vector<Changed> changed;

  void declare(meta::Form& form) {
    form.list(selected, {"fields/field", "Select and alter", meta::Code{"field_"}});
    form.flag(keeps_others, {"fields/select_unspecified", "Include unspecified fields, ordered by name"});
    form.list(removed, {"fields/remove", "Remove", meta::Code{"remove_"}});
    form.list(changed, {"fields/meta", "Metadata", meta::Code{"meta_"}});
  }
};

class SelectValues final : public BatchStep {
 public:
  SelectValues(const Settings& settings, StepContext& context) : sources_(context.input().size()) {
    if (settings.selected.empty() && settings.removed.empty() && settings.changed.empty()) {
      throw CannotStart("there is no field to select, remove or change");
    }
    Layout& layout = context.output();
    std::iota(sources_.begin(), sources_.end(), 0);
    if (!settings.selected.empty()) layout = select(settings, context.input());
    for (const Removed& removed : settings.removed) layout = remove(layout.require(removed.name), layout);
    change(settings.changed, context);
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch result{batch.rows};
    for (const std::size_t source : sources_) result.columns.push_back(batch.columns[source]);
    std::vector<RowError> errors;
    for (const auto& [index, convert] : conversions_) result.columns[index] = convert(result.columns[index], errors);
    for (RowError& error : errors) error.code = "SELECT001";
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  Layout select(const Settings& settings, const Layout& input) {
    std::vector<std::size_t> others = std::exchange(sources_, {});
    std::set<std::string_view> names;
    Layout layout;
    for (const Selected& selected : settings.selected) {
      const std::string& name = selected.rename.empty() ? selected.name : selected.rename;
      if (!names.insert(name).second) throw UserError("two fields are selected as '{}'", name);
      Field field = input[sources_.emplace_back(input.require(selected.name))];
      selected.apply_to(field);
      layout.add(std::move(field));
      std::erase(others, sources_.back());
    }
    if (!settings.keeps_others) return layout;
    std::ranges::stable_sort(others, {}, [&](std::size_t index) -> const std::string& { return input[index].name; });
    for (const std::size_t other : others) layout.add(input[sources_.emplace_back(other)]);
    return layout;
  }

  Layout remove(std::size_t index, const Layout& layout) {
    std::vector<Field> fields(layout.begin(), layout.end());
    fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(index));
    sources_.erase(sources_.begin() + static_cast<std::ptrdiff_t>(index));
    return Layout(std::move(fields));
  }

  void change(const std::vector<Changed>& changes, StepContext& context) {
    const ValueOptions& options = context.value_options();
    const bool resets_format =
        context.variables().get("KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS") == "Y";
    const Layout before = context.output();
    std::set<std::size_t> done;
    for (const Changed& changed : changes) {
      const std::size_t index = before.require(changed.name);
      if (!done.insert(index).second) throw UserError("the metadata of '{}' is changed twice", changed.name);
      Field& field = context.output()[index];
      changed.apply_format_to(field);
      if (const Type type = changed.format.type; type != Type::none && type != field.type) {
        const Field from = field;
        field.type = type;
        field.lazy = false;
        if (!changed.rename.empty()) field.name = changed.rename;
        conversions_.emplace_back(index, Converter(from, field, options));
        if (resets_format) {
          field = options.new_field(field.name, type);
          changed.apply_format_to(field);
        }
      }
      changed.apply_to(field);
    }
  }

  std::vector<std::size_t> sources_;  ///< For each field that goes out, the one that came in.
  std::vector<std::pair<std::size_t, Converter>> conversions_;
};

const StepRegistration<SelectValues, Settings> registration({
    .id = "SelectValues",
    .label = "Select values",
    .category = "Transform",
    .summary = "Chooses, orders, renames and removes fields, and changes their types and formats.",
});

}  // namespace
}  // namespace samovar::engine
