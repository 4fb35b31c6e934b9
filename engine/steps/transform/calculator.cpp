#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/transform/calculator/function.h"
#include "engine/value/java_text.h"

namespace samovar::engine {
namespace {

using calculator::Call;
using calculator::Function;
using calculator::Kernel;

Kernel repeating(const ColumnPtr& value) {
  return {{}, value->type(), [value](const Batch& operands, std::vector<RowError>& /*errors*/) {
            return share(value->repeat(0, operands.rows));
          }};
}

Kernel compile_copy(const Call& call) {
  const Type type = call.operands[0].type;
  return {{type}, type, [](const Batch& operands, std::vector<RowError>& /*errors*/) { return operands.columns[0]; }};
}

/// A or, where that is null, B. Only there must B fit the type of A.
Kernel compile_nvl(const Call& call) {
  const Type type = call.operands[0].type;
  Field like_a = call.operands[1];
  like_a.type = type;
  const Converter convert(call.operands[1], like_a, call.context.value_options());
  return {{type, call.operands[1].type}, type, [convert](const Batch& operands, std::vector<RowError>& errors) {
            const Column& first = operands[0];
            Selection missing;
            for (std::uint32_t row = 0; row < operands.rows; ++row) {
              if (first.is_null(row)) missing.push_back(row);
            }
            if (missing.empty()) return operands.columns[0];
            std::vector<RowError> failures;
            const ColumnPtr second = convert(share(operands[1].take(missing)), failures);
            for (RowError& failure : failures) errors.push_back({missing[failure.row], "", std::move(failure.message)});

            Column result(first.type());
            std::size_t begin = 0;
            for (std::size_t index = 0; index < missing.size(); begin = missing[index++] + 1) {
              result.append(first, begin, missing[index]);
              result.append(*second, index);
            }
            result.append(first, begin, operands.rows);
            return share(std::move(result));
          }};
}

// These two take no operand: the first gives nulls, and the second the text of A.
constexpr Function nothing{"-", 0, Type::string};
constexpr Function constant{"CONSTANT", 0, Type::string};
constexpr std::array<Function, 2> copying_functions{{
    {"COPY_FIELD", 1, Type::none, compile_copy},
    {"NVL", 2, Type::none, compile_nvl},
}};

const std::vector<meta::Choice<const Function*>>& function_choices() {
  static const auto choices = [] {
    std::vector<meta::Choice<const Function*>> all{{nothing.code, &nothing}, {constant.code, &constant}};
    for (const std::span<const Function> family :
         {std::span<const Function>(copying_functions), calculator::arithmetic_functions(),
          calculator::rounding_functions(), calculator::date_functions(), calculator::text_functions(),
          calculator::file_functions()}) {
      for (const Function& function : family) all.push_back({function.code, &function});
    }
    return all;
  }();
  return choices;
}

struct Calculation {
  Field result;
  const Function* function = &nothing;
  std::array<std::string, 3> operands;
  bool is_temporary = false;

  void declare(meta::Form& form) {
    form.text(result.name, {"field_name", "New field", meta::Role::new_field});
    form.choice(function, {"calc_type", "Calculation"}, function_choices());
    form.text(operands[0], {"field_a", "Field A", meta::Role::field});
    form.text(operands[1], {"field_b", "Field B", meta::Role::field});
    form.text(operands[2], {"field_c", "Field C", meta::Role::field});
    form.choice(result.type, {"value_type", "Type"}, type_choices);
    form.integer(result.length, {"value_length", "Length"});
    form.integer(result.precision, {"value_precision", "Precision"});
    form.flag(is_temporary, {"remove", "Remove"});
    form.text(result.mask, {"conversion_mask", "Format"});
    form.text(result.decimal_symbol, {"decimal_symbol", "Decimal symbol"});
    form.text(result.grouping_symbol, {"grouping_symbol", "Grouping symbol"});
    form.text(result.currency_symbol, {"currency_symbol", "Currency symbol"});

    // Files from before calculations had formats lack the tag, and get the formats of that time.
    if (form.lacks("conversion_mask") && result.type == Type::integer) result.mask = "0";
    if (form.lacks("conversion_mask") && result.type == Type::number) result.mask = "0.0";
  }
};

struct Settings {
  std::vector<Calculation> calculations;
  bool file_must_exist = false;

  void declare(meta::Form& form) {
    form.list(calculations, {"calculation", "Calculations"});
    form.flag(file_must_exist, {"failIfNoFile", "Fail if a file does not exist"});
  }
};

/// One calculation, with the conversions before and after its kernel.
class Formula {
 public:
  Formula(const Calculation& calculation, const Layout& fields, const Settings& settings, const StepContext& context) {
    const Function& function = *calculation.function;
    const ValueOptions& options = context.value_options();
    Call call{{}, calculation.result, context, settings.file_must_exist};
    for (int index = 0; index < function.operands + function.optional_operands; ++index) {
      const std::string& name = calculation.operands[index];
      if (name.empty() && index >= function.operands) break;
      if (name.empty()) throw UserError("{} needs a field {}", function.code, "ABC"[index]);
      call.operands.push_back(fields[operands_.emplace_back(Operand{fields.require(name)}).field]);
    }
    if (call.result.type == Type::none) call.result.type = function.default_type;
    if (call.result.type == Type::none) call.result.type = call.operands[0].type;
    result_ = call.result;

    if (function.compile != nullptr) {
      kernel_ = function.compile(call);
    } else if (&function == &constant && !calculation.operands[0].empty()) {
      kernel_ = repeating(parse_constant(calculation.operands[0], result_, options));
    } else {
      kernel_ = repeating(share(Column::of_nulls(result_.type, 1)));
    }
    for (std::size_t index = 0; index < operands_.size(); ++index) {
      operands_[index].convert = converter_for(call.operands[index], kernel_.takes[index], options);
    }
    // The result's length says how it is written later, and pads no number that becomes text here.
    Field given = result_;
    given.type = kernel_.gives;
    given.length = -1;
    finish_ = given.type == Type::string ? Converter::from_text(result_, options) : Converter(given, result_, options);
  }

  const Field& result() const { return result_; }

  ColumnPtr operator()(const Batch& fields, std::vector<RowError>& errors) const {
    const std::size_t earlier_errors = errors.size();
    Batch operands{fields.rows};
    for (const auto& [field, convert] : operands_) {
      operands.columns.push_back(convert ? convert(fields.columns[field], errors) : fields.columns[field]);
    }
    ColumnPtr result = (*finish_)(kernel_.run(operands, errors), errors);
    for (RowError& error : std::span(errors).subspan(earlier_errors)) {
      if (error.field.empty()) error.field = result_.name;
      error.code = "CALC001";
    }
    return result;
  }

 private:
  using Convert = std::function<ColumnPtr(const ColumnPtr&, std::vector<RowError>&)>;

  struct Operand {
    std::size_t field;
    Convert convert;
  };

  /// Empty if there is nothing to do.
  Convert converter_for(const Field& from, Type type, const ValueOptions& options) const {
    if (from.type == type) return {};
    if (kernel_.ignores_masks && has_java_text(from.type)) {
      return [](const ColumnPtr& column, std::vector<RowError>& /*errors*/) { return java_text(*column); };
    }
    Field to = from;
    to.type = type;
    return Converter(from, to, options);
  }

  Field result_;
  std::vector<Operand> operands_;
  Kernel kernel_;
  std::optional<Converter> finish_;
};

class Calculator final : public BatchStep {
 public:
  Calculator(const Settings& settings, StepContext& context) : settings_(settings) {
    Layout fields = context.input();
    for (const Calculation& calculation : settings.calculations) {
      if (calculation.result.name.empty()) throw UserError("calculation {} has no field name", formulas_.size() + 1);
      try {
        formulas_.emplace_back(calculation, fields, settings, context);
      } catch (const UserError& error) {
        throw UserError("calculation of '{}': {}", calculation.result.name, error.what());
      }
      fields.add(formulas_.back().result());
      if (!calculation.is_temporary) context.output().add(formulas_.back().result());
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch fields = batch;
    Batch kept = batch;
    std::vector<RowError> errors;
    for (std::size_t index = 0; index < formulas_.size(); ++index) {
      fields.columns.push_back(formulas_[index](fields, errors));
      if (!settings_.calculations[index].is_temporary) kept.columns.push_back(fields.columns.back());
    }
    output.reject(std::move(errors));
    output.emit(std::move(kept));
  }

 private:
  const Settings& settings_;
  std::vector<Formula> formulas_;
};

const StepRegistration<Calculator, Settings> registration({
    .id = "Calculator",
    .label = "Calculator",
    .category = "Transform",
    .summary = "Adds fields that are calculated from others: arithmetic, dates, text and checksums of files.",
});

}  // namespace
}  // namespace samovar::engine
