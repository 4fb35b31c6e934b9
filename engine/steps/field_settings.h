#pragma once

#include <string>

#include "engine/value/field.h"
#include "meta/settings.h"

namespace samovar::engine {

/// A field as most steps describe one, in an item of a list. An item with more settings derives from this, and calls
/// `declare_field` from its own `declare`.
struct FieldSettings {
  std::string name;
  Type type = Type::none;
  std::string format;
  int length = -1;
  int precision = -1;
  std::string currency;
  std::string decimal;
  std::string group;
  Trim trim = Trim::none;

  /// For a field that a step reads from text.
  void declare(meta::Form& form) {
    declare_field(form);
    declare_trim(form);
  }

  /// All but the trimming. `role` says whether the step adds the field or finds it in its input.
  void declare_field(meta::Form& form, meta::Role role = meta::Role::new_field) {
    form.text(name, {"name", "Name", role});
    form.choice(type, {"type", "Type"}, type_choices);
    form.text(format, {"format", "Format"});
    form.integer(length, {"length", "Length"});
    form.integer(precision, {"precision", "Precision"});
    form.text(currency, {"currency", "Currency symbol"});
    form.text(decimal, {"decimal", "Decimal symbol"});
    form.text(group, {"group", "Grouping symbol"});
  }

  void declare_trim(meta::Form& form) { form.choice(trim, {"trim_type", "Trim"}, trim_choices); }

  Field field() const {
    return {.name = name,
            .type = type,
            .length = length,
            .precision = precision,
            .mask = format,
            .decimal_symbol = decimal,
            .grouping_symbol = group,
            .currency_symbol = currency,
            .trim = trim};
  }
};

}  // namespace samovar::engine
