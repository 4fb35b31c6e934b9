#pragma once

#include <string>
#include <vector>

#include "engine/steps/field_settings.h"
#include "engine/value/conversion.h"

namespace samovar::engine {

struct TextFieldSettings : FieldSettings {
  std::string null_text;
  std::string default_text;
  int position = -1;
  bool repeats = false;

  void declare(meta::Form& form) {
    FieldSettings::declare(form);
    form.text(null_text, {"nullif", "Text that means null"});
    form.text(default_text, {"ifnull", "Text to take for null"});
    form.integer(position, {"position", "Position in a fixed-width line"});
    form.flag(repeats, {"repeat", "Null repeats the value above"});
  }
};

/// Turns the texts of one field into values, as Text file input does. Immutable and thread-safe.
class TextField {
 public:
  TextField(const TextFieldSettings& settings, const Field& field, const ValueOptions& options)
      : settings_(settings), convert_(Converter::from_text(field, options)) {}

  ColumnPtr operator()(const ColumnPtr& texts, std::vector<RowError>& errors) const;

 private:
  bool means_null(std::string_view text) const;

  const TextFieldSettings& settings_;
  Converter convert_;
};

/// Replaces each null by the last value before it, from batch to batch.
class Repeater {
 public:
  ColumnPtr operator()(const ColumnPtr& column);

 private:
  ColumnPtr last_;
};

}  // namespace samovar::engine
