#include "engine/expressions/formula.h"
#include "engine/expressions/java.h"
#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

using namespace expressions;

struct Language {
  Syntax (*parse)(std::string_view);
  Expression (*bind)(const Syntax&, const Layout&);
  void (*find_unknown)(const Syntax&, std::set<std::string>&);
  std::string_view unknown_kind;

  /// Declares the setting, and refuses each name in it that Samovar lacks. Other faults show when it is compiled.
  void declare(meta::Form& form, std::string& text, const meta::About& about) const {
    form.text(text, about);
    std::set<std::string> unknown;
    try {
      find_unknown(parse(text), unknown);
    } catch (const UserError&) {
      return;
    }
    for (const std::string& name : unknown) {
      form.refuse(about.path, name, fmt::format("the {} {} is not supported", unknown_kind, name));
    }
  }

  Expression compile(const std::string& text, const Layout& layout) const {
    try {
      return bind(parse(text), layout);
    } catch (const MissingField&) {
      throw;
    } catch (const UserError& error) {
      throw UserError("in {:?}: {}", units_between(text, 0, 200), error.what());
    }
  }
};

constexpr Language formulas{parse_formula, bind_formula, find_unknown_functions, "function"};
constexpr Language java{parse_java, bind_java, find_unknown_java, "Java class or method"};

template <const Language& language>
struct ComputeSettings {
  struct Result {
    std::string name;
    std::string text;
    Type type = Type::none;
    int length = -1;
    int precision = -1;
    std::string replaces;

    void declare(meta::Form& form) {
      form.text(name, {"field_name", "New field", meta::Role::new_field});
      language.declare(form, text, {"formula_string", "Expression", meta::Role::script});
      form.choice(type, {"value_type", "Type"}, type_choices);
      form.integer(length, {"value_length", "Length"});
      form.integer(precision, {"value_precision", "Precision"});
      form.text(replaces, {"replace_field", "Field to replace instead", meta::Role::field});
    }
  };

  std::vector<Result> results;

  void declare(meta::Form& form) { form.list(results, {"formula", "Fields"}); }
};

/// Each expression sees the results of those before it.
class Compute final : public BatchStep {
 public:
  template <const Language& language>
  Compute(const ComputeSettings<language>& settings, StepContext& context) {
    Layout& layout = context.output();
    for (const auto& result : settings.results) {
      if (result.name.empty() && result.replaces.empty()) throw UserError("{:?} is given no field", result.text);
      Expression expression = language.compile(result.text, layout);
      const std::size_t column = result.replaces.empty()
                                     ? layout.add(context.value_options().new_field(result.name, result.type))
                                     : layout.require(result.replaces);
      layout[column].length = result.length;
      layout[column].precision = result.precision;
      layout[column].lazy = false;
      results_.push_back({std::move(expression), ResultColumn(layout[column], context.value_options()), column});
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch computed = batch;
    std::vector<RowError> errors;
    std::vector<bool> has_failed(batch.rows);
    for (const Result& result : results_) {
      std::vector<RowError> found;
      ColumnPtr column = result.to_column(result.expression(computed), found);
      computed.columns.resize(std::max(computed.columns.size(), result.column + 1));
      computed.columns[result.column] = std::move(column);
      // A row's later errors may only follow from its first.
      for (RowError& error : found) {
        if (has_failed[error.row]) continue;
        has_failed[error.row] = true;
        error.code = "UJE001";
        errors.push_back(std::move(error));
      }
    }
    output.reject(std::move(errors));
    output.emit(std::move(computed));
  }

 private:
  struct Result {
    Expression expression;
    ResultColumn to_column;
    std::size_t column;
  };

  std::vector<Result> results_;
};

struct FilterSettings {
  std::string condition;
  std::string true_step;
  std::string false_step;

  void declare(meta::Form& form) {
    java.declare(form, condition, {"condition", "Condition", meta::Role::script});
    form.text(true_step, {"send_true_to", "Send rows that match to", meta::Role::target_step});
    form.text(false_step, {"send_false_to", "Send other rows to", meta::Role::target_step});
  }
};

class JavaFilter final : public BatchStep {
 public:
  JavaFilter(const FilterSettings& settings, StepContext& context)
      : condition_(java.compile(context.expand(settings.condition), context.input())),
        true_target_(context.target(settings.true_step)),
        false_target_(context.target(settings.false_step)) {
    if (!true_target_ && !false_target_) true_target_ = Target{};
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    const std::vector<Value> values = condition_(batch);
    std::vector<std::uint8_t> matches(batch.rows);
    std::vector<RowError> errors;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (const auto* truth = std::get_if<bool>(&values[row])) {
        matches[row] = static_cast<std::uint8_t>(*truth);
      } else {
        const auto* fault = std::get_if<Fault>(&values[row]);
        errors.push_back({row, "", fault != nullptr ? fault->message : "the condition gives neither true nor false"});
      }
    }
    output.reject(std::move(errors));
    if (true_target_) output.emit(batch, rows_where(matches, true), *true_target_);
    if (false_target_) output.emit(batch, rows_where(matches, false), *false_target_);
  }

 private:
  Expression condition_;
  std::optional<Target> true_target_;
  std::optional<Target> false_target_;
};

const StepRegistration<Compute, ComputeSettings<formulas>> formula({
    .id = "Formula",
    .label = "Formula",
    .category = "Scripting",
    .summary = "Adds or replaces fields with the results of spreadsheet formulas.",
});

const StepRegistration<Compute, ComputeSettings<java>> janino({
    .id = "Janino",
    .label = "User defined Java expression",
    .category = "Scripting",
    .summary = "Adds or replaces fields with the results of Java expressions.",
});

const StepRegistration<JavaFilter, FilterSettings> java_filter({
    .id = "JavaFilter",
    .label = "Java filter",
    .category = "Flow",
    .summary = "Sends the rows for which a Java expression is true one way, and the rest another or nowhere.",
});

}  // namespace
}  // namespace samovar::engine
