#include "cli/kettle/tool.h"

#include <algorithm>
#include <csignal>

#include <unistd.h>

#include "cli/kettle/exports.h"
#include "cli/kettle/repositories.h"
#include "cli/kettle/run.h"
#include "cli/repository/redirections.h"
#include "cli/terminal.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/jobs/log_file.h"
#include "engine/runtime/release_catalog.h"
#include "engine/runtime/version.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

/// A failure that has an exit code of its own, and words that scripts may look for.
class Refusal : public std::runtime_error {
 public:
  Refusal(ExitCode code, const std::string& text) : std::runtime_error(text), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

void warn(std::string_view text) { fmt::print(stderr, "WARNING: {}\n", printable(text)); }

engine::LogLevel level_of(const Options& options) {
  const std::string code = options.value("level");
  const auto* found = std::ranges::find(engine::log_level_choices, code, &meta::Choice<engine::LogLevel>::code);
  if (found != engine::log_level_choices.end()) return found->value;
  if (!code.empty()) warn(fmt::format("-level={} is not a log level (letter case counts), so Basic is used", code));
  return engine::LogLevel::basic;
}

/// One start of pan or kitchen.
class Invocation {
 public:
  Invocation(const Tool& tool, const Options& options) : tool_(tool), options_(options) {}

  int run() {
    try {
      open_log();
      const int code = act();
      if (log_file_) log_file_->require_complete();
      return code;
    } catch (const Refusal& refusal) {
      return report(refusal.code(), refusal.what());
    } catch (const UserError& error) {
      return report(failed, stopped_by(error.what()));
    } catch (const std::exception& fault) {
      return report(unexpected, stopped_by(fault.what()));
    }
  }

 private:
  void open_log() {
    for (const std::string_view name : {"maxloglines", "maxlogtimeout"}) {
      const std::string limit = options_.value(name);
      if (!limit.empty() && !meta::parse_integer<int>(limit)) throw UserError("-{}={} is not a number", name, limit);
    }
    log_ = engine::Log(std::string(tool_.subject), level_of(options_)).also_to(console_);
    const std::string file = options_.value(options_.value("logfile").empty() ? "log" : "logfile");
    if (!file.empty()) {
      log_file_ = std::make_shared<engine::LogFile>(engine::Location::parse(file).path, engine::LogFile::Mode::append);
      log_ = log_.also_to(log_file_);
    }
    if (!options_.value("level").empty()) {
      log_.minimal("Logging is at level : {}",
                   engine::log_level_choices.at(static_cast<std::size_t>(log_.level())).code);
    }
    log_.write(engine::LogLevel::debug, options_.described());
  }

  int act() {
    const bool names_something = !options_.value("file").empty() || !options_.value(tool_.name_option).empty();
    if (options_.flag("version")) {
      log_.at_level(engine::LogLevel::basic)
          .basic("Kettle version {}, build Samovar {}", engine::kettle_version, engine::samovar_version());
      if (!names_something && options_.value("rep").empty()) return succeeded;
    }
    if (options_.flag("listrep")) return print(list_repositories(tool_));
    if (!options_.value("jarfile").empty()) throw Refusal(not_loaded, stopped_by("-jarfile is not supported"));

    engine::Variables variables = engine::startup_variables();
    open_repository(RepositoryChoice(options_, variables), !names_something);
    if (server_ != nullptr) {
      for (const auto& [name, value] : server_->release().variables) variables.set(name, value);
    }
    Redirections{options_.value("pathmap"), options_.value("connection"), options_.value("encoding")}.apply(variables);
    // As in Kettle, a name to run comes before a listing.
    if (options_.value(tool_.name_option).empty()) {
      if (options_.flag(tool_.list_option) || options_.flag("listdir")) return list_directory();
      if (!options_.value("exprep").empty()) return export_repository(options_.value("exprep"));
    }

    const std::unique_ptr<const engine::Definition> definition = load();
    definition->document.require_kind(tool_.runs);
    engine::Scope scope(*definition, options_.inputs(), variables);
    if (const std::string file = options_.value("export"); !file.empty()) {
      const std::string member = export_with_callees(scope, repository_.get(), file);
      return print(fmt::format("Exported the job and what it calls to [{}]. Unzip it, then run: kitchen -file='{}'\n{}",
                               file, member, list_parameters(definition->document)));
    }
    if (options_.flag("listparam")) return print(list_parameters(definition->document));
    if (server_ != nullptr) log_.minimal("Running {}.", server_->described());
    return run_to_end(tool_, options_, scope, repository_.get(), *console_, log_);
  }

  /// What is to run from the repository, or else `-dir`.
  meta::Path subject() const {
    const std::string name = options_.value(tool_.name_option);
    const meta::Callee wanted{.kind = tool_.runs, .name = name, .directory = options_.value("dir")};
    return meta::Path(name.empty() ? wanted.directory : wanted.written());
  }

  void open_repository(const RepositoryChoice& choice, bool only_looks) {
    if (!choice.name().empty()) {
      repository_ = reading([&] { return choice.open(subject(), only_looks); });
      if (!repository_) {
        throw Refusal(
            tool_.on_unknown_repository,
            stopped_by(fmt::format("no repository is called '{}': -listrep shows those that are", choice.name())));
      }
    }
    server_ = dynamic_cast<const engine::ReleaseCatalog*>(repository_.get());
    if (server_ == nullptr && choice.needs_server()) {
      throw Refusal(tool_.on_bad_option, stopped_by("-env and -rev need a Samovar server: name one with -rep"));
    }
  }

  /// What `-dir` holds.
  std::vector<meta::Catalog::Entry> entries() const {
    if (!repository_) throw cannot_load("ERROR: This needs a repository: give one with -rep.");
    const std::string directory = options_.value("dir");
    if (auto found = reading([&] { return repository_->list(meta::Path(directory)); })) return std::move(*found);
    throw cannot_load(fmt::format("{} [{}]", tool_.no_directory_text, directory));
  }

  int list_directory() const {
    const bool wants_directories = !options_.flag(tool_.list_option);
    std::vector<std::pair<std::string, std::string>> names;
    for (const auto& [path, is_directory] : entries()) {
      if (is_directory != wants_directories || (!is_directory && path.kind() != tool_.runs)) continue;
      const std::string_view name = is_directory ? path.name() : path.stem();
      names.emplace_back(meta::name_key(name), name);
    }
    std::ranges::sort(names);
    std::string text;
    for (const auto& [key, name] : names) text += name + "\n";
    return print(text);
  }

  int export_repository(const std::string& file) const {
    entries();
    print(fmt::format("Exporting all objects in the repository to file [{}]\n", file));
    export_directory(*repository_, meta::Path(options_.value("dir")), file);
    return print(fmt::format("Finished exporting all objects in the repository to file [{}]\n", file));
  }

  std::string list_parameters(const meta::Document& document) const {
    std::vector<meta::Parameter> parameters = document.parameters();
    std::ranges::sort(parameters, {}, &meta::Parameter::name);
    std::string text;
    for (const auto& [name, default_value, description] : parameters) {
      const auto given = options_.inputs().parameters.find(name);
      text += fmt::format("Parameter: {}={}{} : {}\n", name,
                          given != options_.inputs().parameters.end() ? given->second : "",
                          default_value.empty() ? "" : fmt::format(", default={}", default_value), description);
    }
    return text;
  }

  std::unique_ptr<const engine::Definition> load() const {
    const std::string name = options_.value(tool_.name_option);
    std::string file = options_.value("file");
    const std::string_view kind = meta::name_of(tool_.runs);
    if (repository_ && !name.empty()) {
      const auto location = reading([&] { return engine::Location::of(subject()); });
      if (auto found = reading([&] { return engine::load_definition(location, repository_.get()); })) return found;
      const std::string missing = fmt::format("Can't find {} : {} ({} does not exist)", kind, name, location.path);
      if (file.empty()) {
        entries();
        throw cannot_load(stopped_by(missing));
      }
      log_.error("{}", missing);
    }
    if (file.empty()) {
      throw cannot_load(repository_ ? fmt::format("ERROR: No {} name supplied: which one should be run?", kind)
                                    : fmt::format("ERROR: Give -file=FILE, or -rep with -{}.", tool_.name_option));
    }
    const std::string base = options_.value("initialDir");
    if (!base.empty() && !file.starts_with('/') && file.find(':') == std::string::npos) file = base + "/" + file;
    return reading([&] {
      auto found = engine::load_definition(engine::Location::parse(file), repository_.get());
      if (found) return found;
      throw UserError("Unable to load the {} from XML file [{}]: it does not exist", kind, file);
    });
  }

  /// Gives what goes wrong in `read` the exit code of a repository or file that cannot be read.
  template <typename Read>
  std::invoke_result_t<Read> reading(const Read& read) const {
    try {
      return read();
    } catch (const UserError& error) {
      if (tool_.on_unreadable == not_loaded) throw cannot_load(stopped_by(error.what()));
      throw;
    }
  }

  std::string stopped_by(std::string_view cause) const { return fmt::format("{}\n{}", tool_.stopped_text, cause); }

  /// Kettle ends with a line about loading, which is left out where nothing was to be loaded.
  Refusal cannot_load(const std::string& cause) const {
    const bool lists =
        options_.flag(tool_.list_option) || options_.flag("listdir") || !options_.value("exprep").empty();
    return {not_loaded,
            lists && !options_.value("rep").empty() ? cause : fmt::format("{}\n{}", cause, tool_.not_loaded_text)};
  }

  int report(int code, std::string_view text) const {
    console_->write(engine::LogLevel::error, fmt::format("{}\n", text));
    if (log_file_)
      engine::Log(std::string(tool_.subject), engine::LogLevel::error).also_to(log_file_).error("{}", text);
    return code;
  }

  static int print(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    finish_output();
    return succeeded;
  }

  const Tool& tool_;
  const Options& options_;
  std::shared_ptr<Console> console_ = std::make_shared<Console>();
  std::shared_ptr<engine::LogFile> log_file_;
  engine::Log log_;
  std::unique_ptr<meta::Catalog> repository_;
  const engine::ReleaseCatalog* server_ = nullptr;  ///< The same, if it is a server.
};

}  // namespace

int run_tool(const Tool& tool, int argc, char** argv) try {
  // Kettle's scripts merge the two streams, and cron lines that redirect only one count on it.
  if (std::string_view(argv[0]).ends_with(".sh")) dup2(STDOUT_FILENO, STDERR_FILENO);
  // A reader that goes away must not end a run halfway. Unlike SIG_IGN, a handler is not inherited.
  std::signal(SIGPIPE, [](int) {});

  const Options options(tool, std::span(argv + 1, argc - 1));
  if (argc == 1 || options.flag("help")) {
    fmt::print("{}", usage_of(tool));
    return usage_shown;
  }
  std::ranges::for_each(options.warnings(), warn);
  return Invocation(tool, options).run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "ERROR: %s\n", error.what());
  return tool.on_bad_option;
}

}  // namespace samovar::cli
