#include <algorithm>

#include "engine/jobs/job.h"
#include "engine/jobs/log_tail.h"
#include "engine/runtime/step.h"
#include "engine/runtime/transformation.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/results/execution_figures.h"
#include "engine/steps/setting_values.h"
#include "engine/value/ordering.h"

namespace samovar::engine {
namespace {

using Clock = std::chrono::steady_clock;

struct Parameter {
  void declare(meta::Form& form) {
    form.text(name, {"variable", "Parameter or variable"});
    form.text(field, {"field", "Field", meta::Role::field});
    form.text(value, {"input", "Value, if the field gives none"});
  }

  std::string name;
  std::string field;
  std::string value;
};

struct RowField {
  void declare(meta::Form& form) {
    form.text(name, {"name", "Name", meta::Role::new_field});
    form.choice(type, {"type", "Type"}, type_choices);
    form.integer(length, {"length", "Length"});
    form.integer(precision, {"precision", "Precision"});
  }

  std::string name;
  Type type = Type::none;
  int length = -1;
  int precision = -1;
};

struct Settings {
  bool runs_job() const { return callee.kind == meta::Kind::job; }

  void declare(meta::Form& form) {
    constexpr meta::Role target = meta::Role::target_step;
    declare_callee(
        form, callee,
        {runs_job() ? "job_name" : "trans_name", "directory_path", runs_job() ? "job_object_id" : "trans_object_id"});
    form.text(group_size, {"group_size", "Rows for each run"});
    form.text(group_field, {"group_field", "Otherwise, the field whose change starts a run", meta::Role::field});
    form.text(group_time, {"group_time", "Otherwise, milliseconds to collect rows for"});
    form.list(parameters, {"parameters/variablemapping", "Parameters", meta::Code{"parameter_"}});
    form.flag(inherits, {"parameters/inherit_all_vars", "Parameters take the caller's variables",
                         meta::Code{"parameter_inherit_all_vars"}});
    form.text(figures_step, {"execution_result_target_step", "Step for a row about each run", target});
    figures.declare(form);
    form.text(rows_step, {"result_rows_target_step", "Step for the result rows", target});
    form.list(row_fields, {"result_rows_field", "Fields of the result rows", meta::Code{"result_rows_field_"}});
    form.text(files_step, {"result_files_target_step", "Step for the result files", target});
    form.text(file_field, {"result_files_file_name_field", "Field for their names", meta::Role::new_field});
    if (!runs_job()) form.text(input_step, {"executors_output_step", "Step for the rows that came in", target});
  }

  meta::Callee callee;
  std::string group_size;
  std::string group_field;
  std::string group_time;
  std::vector<Parameter> parameters;
  bool inherits = false;
  std::string figures_step;
  ExecutionFigures figures;
  std::string rows_step;
  std::vector<RowField> row_fields;
  std::string files_step;
  std::string file_field;
  std::string input_step;
};

template <meta::Kind Runs>
struct SettingsFor : Settings {
  SettingsFor() { callee.kind = Runs; }
};

class Executor final : public StreamStep {
 public:
  Executor(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        group_size_(whole_number_or(-1, settings.group_size, context)),
        group_time_(whole_number_or(-1, settings.group_time, context)),
        group_(context.input()) {
    if (const std::string name = context.expand(settings.group_field); group_size_ < 0 && !name.empty()) {
      const std::size_t column = context.input().require(name);
      keys_.emplace(context.value_options()).add(column, context.input()[column]);
    }
    for (const Parameter& parameter : settings.parameters) {
      std::optional<FieldText>& text = parameter_fields_.emplace_back();
      const bool can_fall_back = !parameter.value.empty() && !context.input().find(parameter.field);
      if (!parameter.field.empty() && !can_fall_back) text.emplace(parameter.field, context);
    }
    lay_out_targets();
  }

  void open() override {
    callee_ = load_callee(settings_.callee, context_.variables(), context_.session().repository());
    if (!rows_target_ || settings_.runs_job()) return;
    // In Kettle the rows keep their own fields and formats, whatever is listed.
    const std::unique_ptr<Scope> scope = scope_for(nullptr);
    if (auto layout = foresee_result_rows(context_.session(), *scope, context_.input())) {
      context_.output(*rows_target_) = std::move(*layout);
    }
  }

  void run(Streams& streams) override {
    std::string group_key;
    last_start_ = Clock::now();
    while (const std::optional<Batch> batch = streams.read()) {
      const Column keys = keys_ ? (*keys_)(*batch) : Column(Type::binary, batch->rows);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        const std::string_view key = keys.values<std::string_view>()[row];
        if (key != group_key || is_time_up()) run_group(streams);
        group_key = key;
        group_.append(*batch, row, row + 1);
        if (std::cmp_equal(group_.rows(), group_size_)) run_group(streams);
      }
    }
    run_group(streams);
  }

 private:
  void lay_out_targets() {
    figures_target_ = claim(settings_.figures_step);
    rows_target_ = claim(settings_.rows_step);
    files_target_ = claim(settings_.files_step);
    input_target_ = claim(settings_.input_step);
    if (figures_target_) settings_.figures.add_fields(context_.output(*figures_target_));
    if (rows_target_) {
      Layout& layout = context_.output(*rows_target_);
      for (const RowField& each : settings_.row_fields) layout.add({each.name, each.type, each.length, each.precision});
      if (!settings_.runs_job()) context_.learns_layout_when_opened();
    }
    if (files_target_) {
      // Kettle's job executor always calls it this.
      const bool is_named = !settings_.runs_job() && !settings_.file_field.empty();
      context_.output(*files_target_).add({is_named ? settings_.file_field : "filename", Type::string});
    }
    if (input_target_) context_.output(*input_target_) = context_.input();
  }

  std::optional<Target> claim(std::string_view step) {
    std::optional<Target> target;
    try {
      target = context_.target(step);
    } catch (const UserError&) {
      // The step stays named when its hop is disabled.
      return std::nullopt;
    }
    if (target && std::ranges::count(claimed_hops_, target->hop) > 0) {
      throw UserError("the step '{}' is to get two kinds of rows", step);
    }
    if (target) claimed_hops_.push_back(target->hop);
    return target;
  }

  bool is_time_up() const {
    // A long time would overflow in the clock's own unit.
    return group_size_ < 0 && !keys_ && group_time_.count() > 0 &&
           std::chrono::floor<std::chrono::milliseconds>(Clock::now() - last_start_) >= group_time_;
  }

  /// Without a row, the parameters that come from fields take their other values.
  std::unique_ptr<Scope> scope_for(const Batch* row) const {
    Variables variables = context_.variables();
    Inputs inputs{.arguments = context_.scope().inputs().arguments};
    if (settings_.inherits) inputs.parameters = variables.all();
    for (std::size_t at = 0; at < settings_.parameters.size(); ++at) {
      const Parameter& parameter = settings_.parameters[at];
      const std::optional<FieldText>& field = parameter_fields_[at];
      std::string value(field && row != nullptr ? text_in((*field)(*row), 0) : "");
      if (value.empty()) value = context_.expand(parameter.value);
      // A row's empty value is its own, and must not be mistaken for the caller's.
      if (parameter.name.empty() || (value.empty() && !field && variables.get(parameter.name))) continue;
      variables.set(parameter.name, value);
      inputs.parameters[parameter.name] = std::move(value);
    }
    return std::make_unique<Scope>(*callee_, std::move(inputs), variables, &context_.scope());
  }

  void run_group(Streams& streams) {
    if (group_.rows() == 0) return;
    const Batch rows = group_.finish();
    if (input_target_) streams.write(rows, *input_target_);
    streams.flush();
    const Execution run = execute(rows);
    streams.flush();
    if (!run.result.success && !figures_target_ && !settings_.runs_job()) {
      throw UserError("{} failed, and no step takes the execution results", callee_->location.shown());
    }
    for (const Batch& batch : run.result.rows.batches) {
      // A transformation that makes no rows hands back those that it was given.
      if (!rows_target_ || (!settings_.runs_job() && batch.columns == rows.columns)) break;
      streams.write(fitted(batch, run.result.rows.layout), *rows_target_);
    }
    if (figures_target_) streams.write(settings_.figures.row_for(run), *figures_target_);
    if (!files_target_) return;
    Column names(Type::string);
    for (const ResultFile& file : run.result.files) push_text(file.url, names);
    streams.write({run.result.files.size(), {share(std::move(names))}}, *files_target_);
  }

  Execution execute(const Batch& rows) {
    last_start_ = Clock::now();
    const Batch last_row = rows.slice(rows.rows - 1, rows.rows);
    const std::unique_ptr<Scope> scope = scope_for(&last_row);
    const auto logged = std::make_shared<LogTail>();
    Call call{*scope, context_.log().also_to(logged), context_.stop_token(), {.rows = {context_.input(), {rows}}}};
    Session& session = context_.session();
    Execution run{settings_.runs_job() ? run_job(session, std::move(call))
                                       : run_transformation(session, std::move(call))};
    run.milliseconds = (Clock::now() - last_start_) / std::chrono::milliseconds(1);
    logged->add_to(run.log);
    return run;
  }

  /// A job's fields are taken by their places, and a transformation's by their names.
  Batch fitted(const Batch& rows, const Layout& layout) const {
    const Layout& wanted = context_.output(*rows_target_);
    if (wanted.empty() && !settings_.runs_job()) throw UserError("the fields of the result rows must be listed");
    Batch batch{rows.rows};
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const Field& field = wanted[at];
      const std::size_t column = settings_.runs_job() ? at : layout.require(field.name);
      if (column >= layout.size()) throw UserError("the result rows have no field for '{}'", field.name);
      const bool fits = layout[column].type == field.type;
      if (!fits && settings_.runs_job()) {
        throw UserError("'{}' is listed as {}, and the result rows have {} in its place", field.name,
                        name_of(field.type), name_of(layout[column].type));
      }
      const ColumnPtr& values = rows.columns[column];
      batch.columns.push_back(fits ? values : Converter(layout[column], field, context_.value_options())(values));
    }
    return batch;
  }

  const Settings& settings_;
  StepContext& context_;
  std::int64_t group_size_;
  std::chrono::milliseconds group_time_;
  std::optional<KeyEncoder> keys_;
  std::vector<std::optional<FieldText>> parameter_fields_;
  std::vector<int> claimed_hops_;
  std::optional<Target> figures_target_;
  std::optional<Target> rows_target_;
  std::optional<Target> files_target_;
  std::optional<Target> input_target_;
  std::unique_ptr<const Definition> callee_;
  BatchBuilder group_;
  Clock::time_point last_start_;
};

const StepRegistration<Executor, SettingsFor<meta::Kind::transformation>> transformation_executor({
    .id = "TransExecutor",
    .label = "Transformation executor",
    .category = "Flow",
    .summary = "Runs a transformation for each row or group of rows, which it gets as result rows. A run that fails "
               "fails this step, unless another takes the execution results.",
    .calls = meta::Kind::transformation,
    .effect = meta::Effect::other,
});
const StepRegistration<Executor, SettingsFor<meta::Kind::job>> job_executor({
    .id = "JobExecutor",
    .label = "Job executor",
    .category = "Flow",
    .summary = "Runs a job for each row or group of rows, which it gets as result rows. A run that fails shows only "
               "in the log and the execution results.",
    .calls = meta::Kind::job,
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
