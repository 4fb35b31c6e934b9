#include "engine/steps/output_name.h"

#include "engine/runtime/wall_clock.h"
#include "engine/steps/one_value.h"

namespace samovar::engine {

std::string OutputNameSettings::stamp(const StepContext& context) const {
  std::string mask = fmt::format("{}{}", adds_date ? "_yyyyMMdd" : "", adds_time ? "_HHmmss" : "");
  if (uses_time_format && !time_format.empty()) mask = context.expand(time_format);
  std::string text;
  if (!mask.empty()) {
    const Converter to_text = Converter::to_text({.type = Type::date, .mask = mask}, context.value_options());
    text = to_text(one_value(Type::date, milliseconds_now()))->values<std::string_view>().front();
  }
  if (adds_copy) text += fmt::format("_{}", context.copy());
  if (adds_partition && !context.partition().empty()) text += fmt::format("_{}", context.partition());
  return text;
}

std::string OutputNameSettings::ending(const StepContext& context) const {
  const std::string expanded = context.expand(extension);
  return expanded.empty() ? "" : "." + expanded;
}

}  // namespace samovar::engine
