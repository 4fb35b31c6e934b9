#pragma once

#include <string>

#include "engine/steps/field_settings.h"

namespace samovar::engine {

/// A field that a step writes into a line, and how.
struct OutputField : FieldSettings {
  std::string null_text;

  void declare(meta::Form& form) {
    declare_field(form, meta::Role::field);
    declare_trim(form);
    form.text(null_text, {"nullif", "Text for null"});
  }

  /// Replaces the format of the field that came in. The listed type means nothing.
  void restyle(Field& written) const {
    written.lazy = written.lazy && written.mask == format;
    written.mask = format;
    written.length = length;
    written.precision = precision;
    written.decimal_symbol = decimal;
    written.grouping_symbol = group;
    written.currency_symbol = currency;
    written.trim = trim;
  }
};

}  // namespace samovar::engine
