#include "engine/runtime/step.h"
#include "engine/steps/transform/substitute.h"
#include "engine/value/ordering.h"

namespace samovar::engine {
namespace {

struct Filling {
  std::string value;
  std::string mask;
  bool is_empty_string = false;

  void declare_value(meta::Form& form, std::string_view empty_string_tag, meta::Code value_code, meta::Code mask_code) {
    form.text(value, {"value", "Value", value_code});
    form.text(mask, {"mask", "Its format; with none, the field's", mask_code});
    form.flag(is_empty_string, {empty_string_tag, "Set empty string", meta::Code{empty_string_tag}});
  }
};

struct FieldFilling : Filling {
  std::string name;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Field", meta::Role::field});
    declare_value(form, "set_empty_string", {"replace_value"}, {"replace_mask"});
  }
};

struct TypeFilling : Filling {
  Type type = Type::none;

  void declare(meta::Form& form) {
    form.choice(type, {"name", "Type"}, type_choices);
    declare_value(form, "set_type_empty_string", {"type_replace_value"}, {"type_replace_mask"});
  }
};

struct Settings {
  bool by_field = false;
  std::vector<FieldFilling> fields;
  bool by_type = false;
  std::vector<TypeFilling> types;
  Filling all;

  void declare(meta::Form& form) {
    form.flag(by_field, {"selectFields", "Only in the listed fields"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.flag(by_type, {"selectValuesType", "Only in fields of the listed types"});
    form.list(types, {"valuetypes/valuetype", "Types", meta::Code{"type_"}});
    form.text(all.value, {"replaceAllByValue", "Value for all fields"});
    form.text(all.mask, {"replaceAllMask", "Its format, for dates"});
    form.flag(all.is_empty_string, {"setEmptyStringAll", "Set empty string in all fields"});
  }

  /// Nothing if the field is left alone.
  std::optional<Filling> filling_of(Type type) const {
    if (!by_type) {
      const bool is_date = type == Type::date || type == Type::timestamp;
      return Filling{all.value, is_date ? all.mask : "", all.is_empty_string && !is_date};
    }
    std::optional<Filling> last;
    for (const TypeFilling& listed : types) {
      if (listed.type == type) last = listed;
    }
    return last;
  }
};

class IfNull final : public BatchStep {
 public:
  IfNull(const Settings& settings, StepContext& context) : options_(context.value_options()) {
    const Layout& input = context.input();
    const auto fill = [&](std::size_t column, const Filling& filling) {
      if (input[column].type == Type::none) return;
      substitutes_.emplace_back(column, input[column], context.expand(filling.value), context.expand(filling.mask),
                                filling.is_empty_string, options_);
    };
    if (settings.by_field) {
      for (const FieldFilling& field : settings.fields) fill(input.require(field.name), field);
      return;
    }
    for (std::size_t column = 0; column < input.size(); ++column) {
      if (const auto filling = settings.filling_of(input[column].type)) fill(column, *filling);
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch filled = batch;
    std::vector<RowError> errors;
    for (const Substitute& substitute : substitutes_) {
      substitute.apply(null_mask(filled[substitute.column()], options_), filled, "IFNULL001", errors);
    }
    output.reject(std::move(errors));
    output.emit(std::move(filled));
  }

 private:
  const ValueOptions& options_;
  std::vector<Substitute> substitutes_;
};

const StepRegistration<IfNull, Settings> registration({
    .id = "IfNull",
    .label = "If field value is null",
    .category = "Utility",
    .summary = "Replaces nulls and empty Strings: in listed fields, in fields of listed types, or in all fields.",
});

}  // namespace
}  // namespace samovar::engine
