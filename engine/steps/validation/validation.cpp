#include "engine/steps/validation/validation.h"

#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/text/measures.h"
#include "engine/value/regex.h"
#include "meta/text.h"

namespace samovar::engine {

using Text = std::string_view;

void ValidationSettings::declare(meta::Form& form) {
  form.text(field, {"name", "Field", meta::Role::field});
  form.ignored({"validation_name", "Name of the rule"});
  form.flag(allows_null, {"null_allowed", "Allow null (else KVD001)"});
  form.flag(allows_only_null, {"only_null_allowed", "Allow only null (KVD015)"});
  form.choice(format.type, {"data_type", "Type of the bounds and listed values"}, type_choices);
  form.flag(checks_type, {"data_type_verified", "The field must be of that type (KVD004)"});
  form.text(format.mask, {"conversion_mask", "Their format"});
  form.text(format.decimal_symbol, {"decimal_symbol", "Their decimal symbol"});
  form.text(format.grouping_symbol, {"grouping_symbol", "Their grouping symbol"});
  form.text(shortest, {"min_length", "Least length (KVD003)"});
  form.text(longest, {"max_length", "Greatest length (KVD002)"});
  form.text(minimum, {"min_value", "Least value (KVD005)"});
  form.text(maximum, {"max_value", "Greatest value (KVD006)"});
  form.list(allowed, {"allowed_value/value", "Allowed values (KVD007)"});
  form.flag(reads_allowed, {"is_sourcing_values", "Read the allowed values from a step instead"});
  form.text(source_step, {"sourcing_step", "That step", meta::Role::info_step});
  form.text(source_field, {"sourcing_field", "Its field"});
  form.flag(allows_only_digits, {"only_numeric_allowed", "Allow only numbers and digits (KVD008)"});
  form.text(start, {"start_string", "Must start with (KVD009)"});
  form.text(end, {"end_string", "Must end with (KVD010)"});
  form.text(forbidden_start, {"start_string_not_allowed", "Must not start with (KVD011)"});
  form.text(forbidden_end, {"end_string_not_allowed", "Must not end with (KVD012)"});
  form.text(pattern, {"regular_expression", "Must match (KVD013)"});
  form.text(forbidden_pattern, {"regular_expression_not_allowed", "Must not match (KVD014)"});
  form.text(error_code, {"error_code", "Error code, in place of those"});
  form.text(error_description, {"error_description", "Error description"});
}

Validation::Validation(const ValidationSettings& settings, StepContext& context)
    : options_(context.value_options()),
      column_(context.input().require(settings.field)),
      field_(context.input()[column_]),
      format_(settings.format),
      error_code_(context.expand(settings.error_code)),
      error_description_(context.expand(settings.error_description)) {
  format_.name = field_.name;
  if (format_.type == Type::none) format_.type = field_.type;
  add_null_and_type_tests(settings);
  add_length_tests(settings, context);
  add_bound_test(true, context.expand(settings.minimum));
  add_bound_test(false, context.expand(settings.maximum));
  add_list_test(settings, context);
  add_spelling_tests(settings, context);
}

void Validation::add_null_and_type_tests(const ValidationSettings& settings) {
  const auto always = [](const Subject& subject) { return Mask(subject.nulls.size(), 1); };
  if (!settings.allows_null) {
    tests_.push_back({1, "is not allowed", [](const Subject& subject) { return subject.nulls; }, true});
  }
  if (settings.allows_only_null) tests_.push_back({15, "is not null", always});
  if (settings.checks_type && format_.type != field_.type) {
    tests_.push_back(
        {4, fmt::format("is of the type {}, not {}", name_of(field_.type), name_of(format_.type)), always, true});
  }
}

void Validation::add_length_tests(const ValidationSettings& settings, const StepContext& context) {
  const auto length_of = [&](const std::string& setting) {
    const std::string text = context.expand(setting);
    const auto length = text.empty() ? -1 : meta::parse_integer<int>(meta::trimmed(text));
    if (!length) throw CannotStart("field '{}': the length '{}' is not a whole number", field_.name, text);
    return *length;
  };
  if (const int least = length_of(settings.shortest); least >= 0) {
    add_text_test(3, fmt::format("is shorter than {}", least), [=](Text text) { return java_length(text) < least; });
  }
  if (const int most = length_of(settings.longest); most >= 0) {
    add_text_test(2, fmt::format("is longer than {}", most), [=](Text text) { return java_length(text) > most; });
  }
}

ColumnPtr Validation::constant(const std::string& text) const {
  try {
    return parse_constant(text, format_, options_);
  } catch (const UserError& error) {
    throw CannotStart("{}", error.what());
  }
}

/// A String is read as the rule's type, and is beyond any bound if it cannot be.
void Validation::add_bound_test(bool is_minimum, const std::string& bound) {
  if (bound.empty()) return;
  const bool is_read = field_.type == Type::string && format_.type != Type::string;
  const Field common = is_read ? format_ : comparison_field(field_, format_);
  KeyEncoder encode(options_);
  encode.add(0, common);
  const std::string limit(encode({1, {Converter(format_, common, options_)(constant(bound))}}).values<Text>().front());
  tests_.push_back({is_minimum ? 5 : 6, fmt::format("is not {} or {}", bound, is_minimum ? "more" : "less"),
                    [=, convert = Converter(field_, common, options_)](const Subject& subject) {
                      std::vector<RowError> unread;
                      const Column keys = encode({subject.nulls.size(), {convert(subject.values, unread)}});
                      Mask beyond(keys.size());
                      std::ranges::transform(keys.values<Text>(), beyond.begin(),
                                             [&](Text key) { return is_minimum ? key < limit : key > limit; });
                      for (const RowError& error : unread) beyond[error.row] = 1;
                      return beyond;
                    }});
}

void Validation::add_list_test(const ValidationSettings& settings, const StepContext& context) {
  if (!settings.reads_allowed && settings.allowed.empty()) return;
  Field listed = format_;
  if (settings.reads_allowed) {
    source_ = context.info(settings.source_step);
    source_column_ = context.input(*source_).require(settings.source_field);
    listed = context.input(*source_)[source_column_];
  }
  const Field common = comparison_field(field_, listed);
  from_source_.emplace(listed, common, options_);
  allowed_.emplace(common, options_);
  for (const auto& [value] : settings.allowed) {
    if (!source_ && !value.empty()) allowed_->add((*from_source_)(constant(context.expand(value))));
  }
  tests_.push_back({7, "is not among the allowed values",
                    [this, convert = Converter(field_, common, options_)](const Subject& subject) {
                      const Selection numbers = allowed_->find(convert(subject.values));
                      Mask unlisted(numbers.size());
                      std::ranges::transform(numbers, unlisted.begin(),
                                             [](std::uint32_t number) { return number == no_row; });
                      return unlisted;
                    }});
}

void Validation::allow(const Batch& source_rows) {
  allowed_->add((*from_source_)(source_rows.columns[source_column_]));
}

void Validation::add_spelling_tests(const ValidationSettings& settings, const StepContext& context) {
  if (settings.allows_only_digits && !is_numeric(field_.type)) {
    add_text_test(8, "has more than digits",
                  [](Text text) { return text.find_first_not_of("0123456789") != Text::npos; });
  }
  const auto add_edge_test = [&](int code, const std::string& setting, bool at_start, bool wanted) {
    const std::string edge = context.expand(setting);
    if (edge.empty()) return;
    add_text_test(code, fmt::format("must {}{} with '{}'", wanted ? "" : "not ", at_start ? "start" : "end", edge),
                  [=](Text text) { return (at_start ? text.starts_with(edge) : text.ends_with(edge)) != wanted; });
  };
  add_edge_test(9, settings.start, true, true);
  add_edge_test(10, settings.end, false, true);
  add_edge_test(11, settings.forbidden_start, true, false);
  add_edge_test(12, settings.forbidden_end, false, false);
  for (const bool wanted : {true, false}) {
    const std::string pattern = context.expand(wanted ? settings.pattern : settings.forbidden_pattern);
    if (pattern.empty()) continue;
    add_text_test(wanted ? 13 : 14, fmt::format("must {}match '{}'", wanted ? "" : "not ", pattern),
                  [wanted, regex = Regex(pattern)](Text text) { return regex.matches(text) != wanted; });
  }
}

void Validation::add_text_test(int code, std::string fault, std::function<bool(Text)> fails) {
  if (!to_text_) to_text_ = Converter::to_text(field_, options_);
  tests_.push_back({code, std::move(fault), [test = std::move(fails)](const Subject& subject) {
                      Mask failed(subject.nulls.size());
                      std::ranges::transform(subject.texts->values<Text>(), failed.begin(), std::cref(test));
                      return failed;
                    }});
}

void Validation::check(const Batch& batch, std::vector<RowError>& errors) const {
  const ColumnPtr& values = batch.columns[column_];
  const Subject subject{values, to_text_ ? (*to_text_)(values) : nullptr, null_mask(*values, options_)};
  for (const Test& test : tests_) {
    for (const std::uint32_t row : rows_where(test.fails(subject), true)) {
      const bool is_null = subject.nulls[row] != 0;
      if (is_null && !test.judges_null) continue;
      const std::string value = is_null ? "null" : fmt::format("'{}'", describe_value(*values, row));
      errors.push_back({row, field_.name,
                        error_description_.empty() ? fmt::format("{} {}", value, test.fault) : error_description_,
                        error_code_.empty() ? fmt::format("KVD{:03}", test.code) : error_code_});
    }
  }
}

}  // namespace samovar::engine
