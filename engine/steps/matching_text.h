#pragma once

#include "engine/value/conversion.h"
#include "engine/value/java_text.h"

namespace samovar::engine {

/// The text by which settings name a field's values: an Integer, Number or Date without its mask.
class MatchingText {
 public:
  MatchingText(const Field& field, const ValueOptions& options)
      : to_text_(field.type == Type::date ? Converter::to_text({field.name, field.type}, {})
                                          : Converter::to_text(field, options)) {}

  ColumnPtr operator()(const ColumnPtr& values) const {
    return values->type() == Type::integer || values->type() == Type::number ? java_text(*values) : to_text_(values);
  }

 private:
  Converter to_text_;
};

}  // namespace samovar::engine
