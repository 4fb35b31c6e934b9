#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "engine/files/descriptor.h"
#include "engine/files/whole_file.h"
#include "engine/jobs/calling_entry.h"
#include "engine/runtime/child_process.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& form) {
    form.flag(has_own_script, {"insertScript", "Run the script below instead of a file"});
    form.text(script, {"script", "Script", meta::Role::script});
    form.text(file, {"filename", "Program", meta::Role::file_read, meta::Code{"file_name"}});
    form.text(folder, {"work_directory", "Working folder"});
    form.flag(per_row, {"exec_per_row", "Run for every result row"});
    form.flag(arguments_from_rows, {"arg_from_previous", "Result rows as arguments"});
    arguments.declare(form);
    own_log.declare(form);
  }

  bool has_own_script = false;
  std::string script;
  std::string file;
  std::string folder;
  bool per_row = false;
  bool arguments_from_rows = false;
  ListedArguments arguments;
  OwnLog own_log;
};

/// A script's text as a file that only its owner can read, for as long as this lives. The file is given to its
/// interpreter and not run itself, which many temporary folders forbid.
class TemporaryScript {
 public:
  explicit TemporaryScript(std::string_view text) : text_(with_unix_lines(text)) {
    Descriptor file(mkostemp(path_.data(), O_CLOEXEC), path_, "create");
    try {
      file.write(text_);
      file.close();
    } catch (const UserError&) {
      unlink(path_.c_str());
      throw;
    }
  }
  ~TemporaryScript() { unlink(path_.c_str()); }
  TemporaryScript(const TemporaryScript&) = delete;
  TemporaryScript& operator=(const TemporaryScript&) = delete;

  std::vector<std::string> words() const {
    if (!text_.starts_with("#!")) return {"/bin/sh", path_};
    const std::string_view line = meta::trimmed(std::string_view(text_).substr(2, text_.find('\n') - 2));
    const std::size_t blank = line.find_first_of(" \t");
    if (blank == std::string_view::npos) return {std::string(line), path_};
    return {std::string(line.substr(0, blank)), std::string(meta::trimmed(line.substr(blank))), path_};
  }

 private:
  static std::string with_unix_lines(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::string lines;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text.substr(at, 2) != "\r\n") lines += text[at] == '\r' ? '\n' : text[at];
    }
    return lines;
  }

  std::string text_;
  std::string path_ = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "samovar-script-XXXXXX";
};

/// Logs one of a program's streams line by line.
class Relay {
 public:
  Relay(const Log& log, LogLevel level, std::string_view mark) : log_(log), level_(level), mark_(mark) {}

  void add(std::string_view piece) {
    constexpr std::size_t longest_line = std::size_t{1} << 20;
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1)) {
      line_ += piece.substr(0, end);
      end_line();
    }
    line_ += piece;
    if (line_.size() > longest_line) end_line();
  }

  void finish() {
    if (!line_.empty()) end_line();
  }

 private:
  void end_line() {
    if (line_.ends_with('\r')) line_.pop_back();
    log_.write(level_, fmt::format("{} {}", mark_, output_as_text(line_)));
    line_.clear();
  }

  const Log& log_;
  LogLevel level_;
  std::string_view mark_;
  std::string line_;
};

void run_once(ChildCommand command, const std::vector<std::string>& arguments, const Log& log, EntryContext& context) {
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  Relay output(log, LogLevel::basic, "(stdout)");
  Relay errors(log, LogLevel::error, "(stderr)");
  const std::optional<int> status =
      run_child(command, context.stop.get_token(), [&](ChildStream stream, std::string_view piece) {
        (stream == ChildStream::output ? output : errors).add(piece);
      });
  output.finish();
  errors.finish();
  if (!status) throw UserError("the script was stopped");
  context.result.exit_status = *status;
  if (*status != 0) throw UserError("the script ended with the exit status {}", *status);
}

/// The arguments of each run.
std::vector<std::vector<std::string>> plan_runs(const Settings& settings, const EntryContext& context) {
  if (!settings.arguments_from_rows) {
    std::vector<std::string> listed = settings.arguments.read();
    for (std::string& argument : listed) argument = context.expand(argument);
    return {settings.per_row ? context.result.rows.size() : 1, listed};
  }
  std::vector<std::vector<std::string>> rows = context.rows_as_text();
  if (settings.per_row) return rows;
  std::vector<std::string> all;
  for (const std::vector<std::string>& row : rows) all.insert(all.end(), row.begin(), row.end());
  return {all};
}

void run_all(const Settings& settings, const Log& log, EntryContext& context) {
  ChildCommand command{.environment = context.variables().all()};
  std::optional<TemporaryScript> script;
  if (settings.has_own_script) {
    script.emplace(context.expand(settings.script));
  } else if (const Location file = context.locate(settings.file); !file.in_repository) {
    command.words = {file.path};
  } else if (const auto text = read_whole_file(file, context.session.repository())) {
    script.emplace(*text);
  } else {
    throw UserError("{} does not exist", file.shown());
  }
  if (script) command.words = script->words();

  if (!meta::trimmed(context.expand(settings.folder)).empty()) {
    const Location folder = context.locate(settings.folder);
    if (folder.in_repository) throw UserError("no script can work in {}; a path map can redirect it", folder.shown());
    command.folder = folder.path;
  }
  for (const std::vector<std::string>& arguments : plan_runs(settings, context)) {
    run_once(command, arguments, log, context);
  }
}

bool run(const Settings& settings, EntryContext& context) {
  context.result.entry_number = context.number;
  settings.own_log.around(context, [&](const Log& log) { run_all(settings, log, context); });
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "SHELL",
    .label = "Shell",
    .category = "Utility",
    .summary = "Runs a program or a script, with the job's variables in its environment, and is true if that exits "
               "with 0. No shell reads the arguments.",
});

}  // namespace
}  // namespace samovar::engine
