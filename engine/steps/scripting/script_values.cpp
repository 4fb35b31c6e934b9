#include <algorithm>

#include "engine/runtime/session.h"
#include "engine/runtime/step.h"
#include "engine/runtime/worker_pool.h"
#include "engine/scripts/host.h"
#include "engine/scripts/script_columns.h"
#include "engine/scripts/script_text.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using List = ScriptValue::List;

enum class Moment { each_row, start, end, never };

struct Script {
  void declare(meta::Form& form) {
    form.choice(moment, {"jsScript_type", "When it runs (0 for each row, 1 at the start, 2 at the end, -1 never)"},
                {{"0", Moment::each_row}, {"1", Moment::start}, {"2", Moment::end}, {"-1", Moment::never}});
    form.text(name, {"jsScript_name", "Name"});
    form.text(text, {"jsScript_script", "Script", meta::Role::script});
  }

  Moment moment = Moment::each_row;
  std::string name;
  std::string text;
};

struct Output {
  void declare(meta::Form& form) {
    form.text(variable, {"name", "Variable", meta::Role::new_field});
    form.text(field, {"rename", "Field, if it has another name", meta::Role::new_field});
    form.choice(type, {"type", "Type"}, type_choices);
    form.integer(length, {"length", "Length"});
    form.integer(precision, {"precision", "Precision"});
    form.flag(replaces, {"replace", "Replace the field of that name"});
  }

  std::string variable;
  std::string field;
  Type type = Type::none;
  int length = -1;
  int precision = -1;
  bool replaces = false;
};

struct Settings {
  void declare(meta::Form& form) {
    is_compatible = form.lacks("compatible");
    form.flag(is_compatible, {"compatible", "Compatibility mode (on, if the tag is missing)"});
    form.ignored({"optimizationLevel", "Optimisation level"});
    std::string only_script;
    form.text(only_script, {"script", "Script (of an old file)", meta::Role::script});
    form.list(scripts, {"jsScripts/jsScript", "Scripts"});
    form.list(outputs, {"fields/field", "Fields", meta::Code{"field_"}});

    if (!only_script.empty()) scripts = {{Moment::each_row, "ScriptValue", only_script}};
    for (auto script = scripts.begin(); script != scripts.end(); ++script) {
      // Of two scripts for one moment, the later runs.
      if (std::count_if(script, scripts.end(), [&](const Script& other) { return other.moment == script->moment; }) >
          1) {
        script->moment = Moment::never;
      }
    }
    refuse_unsupported_code(form, only_script.empty() ? "jsScripts" : "script", reachable_scripts());
  }

  /// Those that run, and those that one of them names.
  std::vector<NamedScript> reachable_scripts() const {
    std::vector<NamedScript> reachable;
    for (const Script& script : scripts) {
      const auto loads_it = [&](const Script& other) {
        return other.text.find(script.name) != std::string::npos && uses_name(other.text, "LoadScriptFromTab");
      };
      if (script.moment != Moment::never || std::ranges::any_of(scripts, loads_it)) {
        reachable.push_back({script.name, script.text});
      }
    }
    return reachable;
  }

  bool is_compatible = false;
  std::vector<Script> scripts;
  std::vector<Output> outputs;
};

/// As in Kettle, the field keeps its format, unless that is a date's and it becomes a number, or the reverse.
void retype(Field& field, const Output& output) {
  const auto is_time = [](Type type) { return type == Type::date || type == Type::timestamp; };
  if ((is_time(field.type) && is_numeric(output.type)) || (is_numeric(field.type) && is_time(output.type))) {
    field.mask.clear();
  }
  field.type = output.type;
  field.length = output.length;
  field.precision = output.precision;
  field.lazy = false;
}

/// Rows that a script has made. Each starts as a copy of one that came in.
struct MadeRows {
  void operator()(BatchOutput& output) const {
    const std::span sources = items_of<std::uint32_t>(sent[0]);
    Selection rows(sources.size());
    bool is_same = sources.size() == input.rows;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] = static_cast<std::uint32_t>(first_row + sources[row]);
      is_same = is_same && rows[row] == row;
    }
    Batch made = is_same ? input : input.take(rows);
    made.columns.resize(layout.size());
    for (std::size_t field = 0; field < layout.size(); ++field) {
      if (sent[1][field].is_null()) continue;
      ColumnPtr& column = made.columns[field];
      const Type type = layout[field].type;
      column = column_from_script(sent[1][field], type, column && column->type() == type ? column : nullptr);
    }
    output.emit(std::move(made));
  }

  const Layout& layout;
  Batch input;
  std::size_t first_row = 0;  ///< Of the part of `input` that the script had.
  ScriptValue sent;           ///< The source of each row, and the columns, with null for each that was not touched.
};

/// A column's text becomes one string, which must stay small.
bool fits_one_call(const Batch& rows, std::span<const std::uint8_t> wanted) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  std::size_t bytes = 0;
  for (std::size_t field = 0; field < wanted.size(); ++field) bytes += wanted[field] != 0 ? rows[field].bytes() : 0;
  return bytes <= most_bytes || rows.rows == 1;
}

/// Gets the next batch ready on another core, while the script has its own to itself.
class Forerunner {
 public:
  Forerunner(WorkerPool& workers, std::span<const std::uint8_t> wanted) : wanted_(wanted), work_(workers) {}

  void begin(const Batch& batch) {
    batch_ = batch;
    work_.add([this]() -> OrderedWork::FollowUp {
      if (fits_one_call(batch_, wanted_)) ready_ = batch_for_script(batch_, wanted_);
      return [] {};
    });
  }

  /// Nothing if another batch was begun, or it is too large.
  std::optional<ScriptValue> take(const Batch& batch) {
    work_.drain();
    if (batch.rows != batch_.rows || batch.columns != batch_.columns) ready_.reset();
    return std::exchange(ready_, std::nullopt);
  }

 private:
  std::span<const std::uint8_t> wanted_;
  Batch batch_;
  std::optional<ScriptValue> ready_;
  OrderedWork work_;
};

/// The loop over the rows is the library's, in step.js. This hands it batches, and takes what it makes of them.
class ScriptValues final : public StreamStep {
 public:
  ScriptValues(const Settings& settings, StepContext& context) : settings_(settings), context_(context) {
    Layout& layout = context.output();
    for (const Output& output : settings.outputs) {
      if (output.variable.empty()) throw UserError("result {} has no name", results_.size() + 1);
      const std::string& name = output.field.empty() ? output.variable : output.field;
      std::size_t index = 0;
      if (output.replaces) {
        const std::optional<std::size_t> same = context.input().find(output.variable);
        index = same ? *same : context.input().require(name);
        retype(layout[index], output);
      } else {
        index = layout.add(context.value_options().new_field(name, output.type, output.length, output.precision));
      }
      results_.emplace_back(List{output.variable, index});
    }
    layout_ = layout;
  }

  void run(Streams& streams) override {
    std::optional<Batch> batch = streams.read();
    if (!batch) return;
    const std::unique_ptr<Interpreter> interpreter = start(streams);
    Forerunner forerunner(context_.session().workers(), wanted_);
    for (; batch; batch = streams.read()) {
      batch_ = *std::move(batch);
      std::optional<ScriptValue> ready = forerunner.take(batch_);
      if (const std::optional<Batch> next = streams.peek()) forerunner.begin(*next);
      if (ready ? run_rows(*interpreter, 0, *std::move(ready)) : feed(*interpreter, 0, batch_.rows)) continue;
      streams.flush();
      return context_.stop_run(StepContext::Stop::at_once);
    }
    interpreter->call("endStep", {});
  }

 private:
  std::unique_ptr<Interpreter> start(Streams& streams) {
    // The script must not catch a fault of the steps that follow.
    const auto passing_on = [](auto action) -> HostFunction {
      return [action](ScriptValue&& given) {
        try {
          action(given);
        } catch (const UserError& error) {
          throw Uncatchable("{}", error.what());
        }
        return ScriptValue();
      };
    };
    HostFunctions own{
        {"emit", passing_on([&](ScriptValue& given) {
           streams.write_split(MadeRows{layout_, batch_, first_row_, std::move(given)});
         })},
        {"flush", passing_on([&](const ScriptValue& /*none*/) { streams.flush(); })},
        {"reject", passing_on([&](const ScriptValue& given) {
           streams.reject(batch_, {first_row_ + given[0].whole(), given[1].text(), given[2].text(), "SCR-001"});
         })}};
    const auto expand = [this](std::string_view text) { return context_.expand(text); };
    const auto shared_database = [this](std::string_view name) {
      return *context_.shared<std::shared_ptr<Database>>("connection " + meta::name_key(name));
    };
    std::unique_ptr<Interpreter> interpreter = start_interpreter(
        {context_.scope(), context_.session(), context_.log(), context_.stop_token(), expand, shared_database},
        std::move(own));

    List scripts;
    for (const Script& script : settings_.scripts) {
      scripts.emplace_back(List{static_cast<int>(script.moment), script.name, script.text});
    }
    const ScriptValue wanted =
        interpreter->call("startStep", {context_.name(), context_.copy(), context_.partition(), settings_.is_compatible,
                                        context_.has_error_hop(), layout_for_script(context_.input()),
                                        layout_for_script(layout_), results_, scripts});
    wanted_.assign(wanted.bytes().begin(), wanted.bytes().end());
    return interpreter;
  }

  /// False if the script stops the run.
  bool feed(Interpreter& interpreter, std::size_t begin, std::size_t end) {
    const Batch rows = batch_.slice(begin, end);
    if (fits_one_call(rows, wanted_)) return run_rows(interpreter, begin, batch_for_script(rows, wanted_));
    const std::size_t middle = begin + rows.rows / 2;
    return feed(interpreter, begin, middle) && feed(interpreter, middle, end);
  }

  bool run_rows(Interpreter& interpreter, std::size_t first_row, ScriptValue rows) {
    first_row_ = first_row;
    List arguments;
    arguments.push_back(std::move(rows));
    return interpreter.call("runRows", std::move(arguments)).flag();
  }

  const Settings& settings_;
  StepContext& context_;
  Layout layout_;
  List results_;                      ///< For each: its variable, and its place in the layout.
  std::vector<std::uint8_t> wanted_;  ///< For each field that comes in: whether the script can read it.
  Batch batch_;
  std::size_t first_row_ = 0;  ///< Of the part of `batch_` that the script has.
};

const StepRegistration<ScriptValues, Settings> registration({
    .id = "ScriptValueMod",
    .label = "Modified JavaScript value",
    .category = "Scripting",
    .summary = "Runs JavaScript for each row, and puts variables into fields.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
