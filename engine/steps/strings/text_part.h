#pragma once

#include "engine/steps/text/text_fields.h"

namespace samovar::engine {

/// A field that is read from a part of a String.
struct TextPartSettings : TextFieldSettings {
  void declare(meta::Form& form) {
    declare_field(form);
    form.choice(trim, {"trimtype", "Trim"}, trim_choices);
    form.text(null_text, {"nullif", "Text that means null"});
    form.text(default_text, {"ifnull", "Text to take for null"});
    if (type == Type::none) type = Type::string;
  }
};

}  // namespace samovar::engine
