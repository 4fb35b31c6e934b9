#include "engine/runtime/hop_rules.h"

#include <array>

#include "meta/text.h"

namespace samovar::engine {
namespace {

using ErrorText = std::pair<std::string ErrorHandling::*, std::string RowError::*>;
constexpr auto error_texts = std::to_array<ErrorText>({{&ErrorHandling::description_field, &RowError::message},
                                                       {&ErrorHandling::fields_field, &RowError::field},
                                                       {&ErrorHandling::codes_field, &RowError::code}});

}  // namespace

std::optional<std::string> layout_difference(const Layout& one, const Layout& other, bool compare_names) {
  if (one.size() != other.size()) return fmt::format("{} fields against {}", one.size(), other.size());
  for (std::size_t index = 0; index < one.size(); ++index) {
    if (one[index].type == other[index].type &&
        (!compare_names || meta::name_key(one[index].name) == meta::name_key(other[index].name))) {
      continue;
    }
    return fmt::format("field {} is the {} '{}' against the {} '{}'", index + 1, name_of(one[index].type),
                       one[index].name, name_of(other[index].type), other[index].name);
  }
  return std::nullopt;
}

void apply_renames(Layout& layout, std::span<const Rename> renames) {
  for (const Rename& rename : renames) {
    if (!layout.find(rename.from) && (rename.may_be_missing || layout.find(rename.to))) continue;
    layout[layout.require(rename.from)].name = rename.to;
  }
}

void add_error_fields(Layout& layout, const ErrorHandling& handling, const ValueOptions& options) {
  if (!handling.count_field.empty()) layout.add(options.new_field(handling.count_field, Type::integer, 3, 0));
  for (const auto& [name, text] : error_texts) {
    if (!(handling.*name).empty()) layout.add({handling.*name, Type::string});
  }
}

void add_error_columns(Batch& rows, const ErrorHandling& handling, std::span<const RowError> errors) {
  if (!handling.count_field.empty()) {
    Column counts(Type::integer);
    for (const RowError& error : errors) counts.push(error.count);
    rows.add(std::move(counts));
  }
  for (const auto& [name, text] : error_texts) {
    if ((handling.*name).empty()) continue;
    Column texts(Type::string);
    for (const RowError& error : errors)
      (error.*text).empty() ? texts.push_null() : texts.push(texts.keep(error.*text));
    rows.add(std::move(texts));
  }
}

std::optional<std::string> limit_passed(const ErrorHandling& handling, std::int64_t rejected, std::int64_t read) {
  if (handling.max_errors > 0 && rejected > handling.max_errors) return std::to_string(handling.max_errors);
  if (handling.max_percent > 0 && read >= handling.min_rows_for_percent &&
      100 * rejected > handling.max_percent * read) {
    return fmt::format("{}%", handling.max_percent);
  }
  return std::nullopt;
}

}  // namespace samovar::engine
