#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/step_context.h"
#include "engine/value/value_index.h"

namespace samovar::engine {

struct ValidationSettings {
  struct Allowed {
    std::string value;

    void declare(meta::Form& form) { form.text(value, {"", "Value"}); }
  };

  std::string field;
  bool allows_null = false;
  bool allows_only_null = false;
  bool checks_type = false;
  Field format;
  std::string shortest;
  std::string longest;
  std::string minimum;
  std::string maximum;
  std::vector<Allowed> allowed;
  bool reads_allowed = false;
  std::string source_step;
  std::string source_field;
  bool allows_only_digits = false;
  std::string start;
  std::string end;
  std::string forbidden_start;
  std::string forbidden_end;
  std::string pattern;
  std::string forbidden_pattern;
  std::string error_code;
  std::string error_description;

  void declare(meta::Form& form);
};

/// One rule of the Data validator: all that is asked of one field. `check` is thread-safe.
class Validation {
 public:
  /// Throws CannotStart for a bound or value that does not fit the rule's type.
  Validation(const ValidationSettings& settings, StepContext& context);
  Validation(const Validation&) = delete;
  Validation& operator=(const Validation&) = delete;

  /// The step that has the allowed values, if one has. Its rows go to `allow`.
  const std::optional<Input>& source() const { return source_; }
  void allow(const Batch& source_rows);

  /// Adds an error for each fault, and those of one row in Kettle's order.
  void check(const Batch& batch, std::vector<RowError>& errors) const;

 private:
  using Mask = std::vector<std::uint8_t>;
  struct Subject {
    ColumnPtr values;
    ColumnPtr texts;  ///< Only if a test needs them.
    Mask nulls;
  };
  struct Test {
    int code = 0;  ///< Kettle's, as in KVD005.
    std::string fault;
    std::function<Mask(const Subject&)> fails;
    bool judges_null = false;
  };

  void add_null_and_type_tests(const ValidationSettings& settings);
  void add_length_tests(const ValidationSettings& settings, const StepContext& context);
  void add_bound_test(bool is_minimum, const std::string& bound);
  void add_list_test(const ValidationSettings& settings, const StepContext& context);
  void add_spelling_tests(const ValidationSettings& settings, const StepContext& context);
  void add_text_test(int code, std::string fault, std::function<bool(std::string_view)> fails);
  ColumnPtr constant(const std::string& text) const;

  const ValueOptions& options_;
  std::size_t column_;
  Field field_;
  Field format_;
  std::string error_code_;
  std::string error_description_;
  std::optional<Converter> to_text_;
  std::vector<Test> tests_;

  std::optional<Input> source_;
  std::size_t source_column_ = 0;
  std::optional<Converter> from_source_;
  std::optional<ValueIndex> allowed_;
};

}  // namespace samovar::engine
