#pragma once

#include <string_view>

#include "engine/steps/field_settings.h"
#include "engine/value/conversion.h"

namespace samovar::engine {

/// A field with one value for all rows, as Generate rows and Add constants describe it.
struct ConstantSettings : FieldSettings {
  std::string value;
  bool is_empty_string = false;

  void declare(meta::Form& form) {
    declare_field(form);
    form.text(value, {"nullif", "Value"});
    form.flag(is_empty_string, {"set_empty_string", "Set empty string", meta::Code{"set_empty_string"}});
  }
};

/// Values that a step reads from its settings once, and adds to every row.
class ConstantRow {
 public:
  /// Adds `text`, read as `field` says. Throws CannotStart if it does not fit. No text is a null, unless
  /// `is_empty_string` asks for an empty String and the options tell the two apart.
  void add(const Field& field, std::string_view text, bool is_empty_string, const ValueOptions& options);

  void append_to(Batch& batch) const;

 private:
  std::vector<ColumnPtr> values_;
};

}  // namespace samovar::engine
