#include "engine/jobs/calling_entry.h"

#include <ctime>
#include <filesystem>

#include <fmt/chrono.h>

#include "engine/jobs/log_file.h"
#include "engine/value/conversion.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

Location log_location(const OwnLog& settings, const EntryContext& context) {
  std::string name = context.expand(settings.file);
  if (name.empty()) throw UserError("the entry is to have its own log file, and none is named");
  const std::tm now = fmt::localtime(std::time(nullptr));
  if (settings.add_date) name += fmt::format("_{:%Y%m%d}", now);
  if (settings.add_time) name += fmt::format("_{:%H%M%S}", now);
  if (!settings.extension.empty()) name += "." + context.expand(settings.extension);
  Location location = Location::parse(name, context.variables());
  if (location.in_repository) throw UserError("cannot write the log file {} into the repository", location.shown());
  return location;
}

std::shared_ptr<LogFile> open_log(const OwnLog& settings, const Location& location) {
  // If this fails, so does opening the file, which reports it.
  if (std::error_code ignored; settings.create_folder)
    std::filesystem::create_directories(location.parent().path, ignored);
  return std::make_shared<LogFile>(location.path, settings.append ? LogFile::Mode::append : LogFile::Mode::replace);
}

/// `row` is null unless the callee runs for each.
Inputs inputs_for(const CallSettings& settings, const EntryContext& context, const ResultRows* row) {
  const auto text_of = [&](std::size_t field) {
    const auto options = ValueOptions::from_variables([&](auto name) { return context.job.variables().get(name); });
    const ColumnPtr text = Converter::to_text(row->layout[field], options)(row->batches.front().columns[field]);
    return std::string(text->values<std::string_view>().front());
  };

  Inputs inputs;
  for (const CallSettings::Parameter& parameter : settings.parameters) {
    if (parameter.name.empty()) continue;
    std::string& value = inputs.parameters[parameter.name];
    if (const std::string_view field = meta::trimmed(parameter.field); field.empty()) {
      value = context.expand(parameter.value);
      // `${HOST}` for HOST passes on the job's value, and there is none.
      if (value == fmt::format("${{{}}}", parameter.name)) value.clear();
    } else if (row != nullptr) {
      value = text_of(row->layout.require(field));
    }
  }

  if (settings.arguments_from_row) {
    for (std::size_t field = 0; row != nullptr && field < row->layout.size(); ++field) {
      inputs.arguments.push_back(text_of(field));
    }
    return inputs;
  }
  inputs.arguments = settings.arguments.read();
  if (inputs.arguments.empty()) inputs.arguments = context.job.inputs().arguments;
  for (std::string& argument : inputs.arguments) argument = context.expand(argument);
  return inputs;
}

void run_all(const CallSettings& settings, EntryContext& context, const RunCallee& run, const Log& log) {
  Result& result = context.result;
  if (settings.per_row && result.rows.batches.empty()) return;
  const auto callee = load_callee(settings.callee, context.job.variables(), context.session.repository());
  log.detailed("Running {}", callee->location.shown());
  const auto run_once = [&, exit_status = result.exit_status](const ResultRows* row) {
    result = run(*callee, inputs_for(settings, context, row), result, log);
    result.exit_status = exit_status;
    result.entry_number = context.number;
    // The job adds all that this entry has logged, and that includes the callee's lines.
    result.log_text.clear();
    result.steps.clear();
  };
  if (!settings.per_row) {
    run_once(nullptr);
    return;
  }
  const ResultRows rows = std::exchange(result.rows, {});
  for (const Batch& batch : rows.batches) {
    for (std::size_t at = 0; at < batch.rows && result.errors == 0 && !context.stop.stop_requested(); ++at) {
      const ResultRows row{rows.layout, {batch.slice(at, at + 1)}};
      result.rows = settings.arguments_from_row ? ResultRows() : row;
      run_once(&row);
    }
  }
}

}  // namespace

void CallSettings::Parameter::declare(meta::Form& form) {
  form.text(name, {"name", "Parameter"});
  form.text(field, {"stream_name", "Field of the result row"});
  form.text(value, {"value", "Value"});
}

void OwnLog::declare(meta::Form& form) {
  form.flag(enabled, {"set_logfile", "Own log file"});
  form.text(file, {"logfile", "Log file", meta::Role::file_written});
  form.text(extension, {"logext", "Log file's extension"});
  form.flag(add_date, {"add_date", "Date in the log file's name"});
  form.flag(add_time, {"add_time", "Time in the log file's name"});
  form.flag(append, {"set_append_logfile", "Append to the log file"});
  form.choice(level, {"loglevel", "Log level"}, log_level_choices);
}

void OwnLog::around(EntryContext& context, const std::function<void(const Log&)>& work) const {
  if (!enabled) {
    work(context.log);
    return;
  }
  const Location location = log_location(*this, context);
  const std::shared_ptr<LogFile> sink = open_log(*this, location);
  // The job reports a failure through this log, so the file gets that too.
  context.log = context.log.also_to(sink);
  context.add_result_file(location, "LOG");
  work(context.log.at_level(level));
  // The callee may have cleared the result's files.
  context.add_result_file(location, "LOG");
  sink->require_complete();
}

std::vector<std::string> ListedArguments::read() const {
  std::vector<std::string> arguments;
  while (const meta::Element* argument = entry->find(fmt::format("argument{}", arguments.size()))) {
    arguments.push_back(argument->text);
  }
  while (!arguments.empty() && arguments.back().empty()) arguments.pop_back();
  return arguments;
}

void CallSettings::declare(meta::Form& form) {
  using meta::Code;
  using meta::Role;
  const bool is_job = callee.kind == meta::Kind::job;
  form.text(callee.method, {"specification_method", "Named by", Role::callee_method});
  form.text(callee.file, {"filename", "File", Role::callee_file, Code{"file_name"}});
  form.text(callee.name, {is_job ? "jobname" : "transname", "Name in the repository", Role::callee_name, Code{"name"}});
  form.text(callee.directory, {"directory", "Directory in the repository", Role::callee_directory, Code{"dir_path"}});
  form.text(callee.id, {is_job ? "job_object_id" : "trans_object_id", "Id in the repository", Role::callee_id});
  form.flag(per_row, {"exec_per_row", "Run for every result row"});
  form.flag(arguments_from_row, {"arg_from_previous", "Result row as arguments"});
  form.flag(parameters_from_previous, {"params_from_previous", "Result row as parameters"});
  form.flag(pass_all_parameters, {"parameters/pass_all_parameters", "Pass all parameters"});
  form.list(parameters, {"parameters/parameter", "Parameters", Code{"parameter_"}});
  arguments.declare(form);
  own_log.declare(form);
  form.flag(own_log.create_folder, {"create_parent_folder", "Create the log file's folder"});

  form.unsupported({"run_configuration", "Run configuration"}, {"Pentaho local", "local"});
}

bool call(const CallSettings& settings, EntryContext& context, const RunCallee& run) {
  context.result.entry_number = context.number;
  settings.own_log.around(context, [&](const Log& log) { run_all(settings, context, run, log); });
  return context.result.errors == 0;
}

}  // namespace samovar::engine
