#include <algorithm>
#include <filesystem>
#include <tuple>

#include "cli/program/table.h"
#include "cli/terminal.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/database/connection_check.h"
#include "engine/jobs/job.h"
#include "engine/runtime/registry.h"
#include "engine/runtime/transformation.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

struct Verdict {
  bool supported = true;
  std::vector<engine::Problem> problems;
};

void find_documents(const fs::path& folder, std::vector<fs::path>& found) {
  std::error_code error;
  const fs::directory_iterator files(folder, error);
  if (error) throw UserError("cannot read {}: {}", folder.string(), error.message());
  for (const fs::directory_entry& file : files) {
    const std::string ending = file.path().extension();
    if (file.path().filename().string().starts_with('.')) continue;
    if (file.is_directory(error)) {
      if (!file.is_symlink()) find_documents(file, found);
    } else if (meta::equal_ignoring_ascii_case(ending, ".ktr") || meta::equal_ignoring_ascii_case(ending, ".kjb")) {
      if (!file.is_other(error)) found.push_back(file);
    }
  }
}

/// Only a callee beside its caller can be judged: any other may be in a repository, or on the machine that runs it.
void check_callees(const engine::Scope& scope, std::vector<engine::Problem>& problems) {
  for (const meta::Call& call : meta::find_calls(scope.definition().document, engine::Registry::instance())) {
    try {
      const std::string target = scope.variables().expand(call.callee.written());
      const bool has_variable = target.find("${") != std::string::npos || target.find("%%") != std::string::npos;
      if (has_variable || !call.callee.written().starts_with("${Internal.")) continue;
      engine::load_callee(call.callee, scope.variables(), nullptr);
    } catch (const UserError& error) {
      problems.push_back({std::string(call.node->name), call.node->element->line, error.what()});
    }
  }
}

Verdict judge(const fs::path& file, const engine::Variables& variables) try {
  const auto definition = engine::load_definition({fs::absolute(file).lexically_normal()}, nullptr);
  if (!definition) throw UserError("there is no such file");
  const meta::Document& document = definition->document;
  if (document.kind() != meta::Kind::job) document.require_kind(meta::Kind::transformation);

  engine::Scope scope(*definition, {}, variables);
  // A parameter without a default is given at run time.
  for (const meta::Parameter& parameter : document.parameters()) {
    if (parameter.default_value.empty()) scope.variables().remove(parameter.name);
  }
  engine::Session session({});
  Verdict verdict;
  verdict.problems =
      document.kind() == meta::Kind::job ? engine::check_job(document) : engine::check_transformation(session, scope);
  check_callees(scope, verdict.problems);
  std::ranges::move(engine::check_connections(scope), std::back_inserter(verdict.problems));
  std::ranges::sort(verdict.problems, {},
                    [](const engine::Problem& each) { return std::tie(each.line, each.message); });
  verdict.supported = std::ranges::none_of(verdict.problems, &engine::Problem::unsupported);
  return verdict;
} catch (const UserError& error) {
  return {false, {{.message = error.what()}}};
}

void print_json(const fs::path& file, const Verdict& verdict) {
  std::vector<Json> problems;
  for (const engine::Problem& problem : verdict.problems) {
    Json& item = problems.emplace_back();
    if (problem.line > 0) item.set_number("line", problem.line);
    if (!problem.node.empty()) item.set_text("node", problem.node);
    item.set_text("message", problem.message).set_flag("unsupported", problem.unsupported);
  }
  fmt::print("{}\n", Json()
                         .set_text("path", file.string())
                         .set_flag("supported", verdict.supported)
                         .set_objects("problems", problems)
                         .dump());
}

void print_text(const fs::path& file, const Verdict& verdict) {
  for (const engine::Problem& problem : verdict.problems) {
    // What the parser says starts with the file and line already.
    const bool has_place = problem.message.starts_with(fs::absolute(file).lexically_normal().string());
    const std::string place =
        problem.line > 0 ? fmt::format("{}:{}: ", file.string(), problem.line) : file.string() + ": ";
    const std::string node = problem.node.empty() ? "" : fmt::format("'{}': ", problem.node);
    fmt::print("{}\n", printable((has_place && node.empty() ? "" : place) + node + problem.message));
  }
}

int run(const Arguments& arguments) {
  std::vector<fs::path> files;
  for (const std::string& place : arguments.operands()) {
    if (std::error_code ignored; fs::is_directory(place, ignored)) {
      find_documents(place, files);
    } else {
      files.emplace_back(place);
    }
  }
  if (files.empty()) throw UserError("there is no .ktr or .kjb file to check");
  std::ranges::sort(files);

  const engine::Variables variables = engine::startup_variables();
  std::int64_t troubled = 0;
  for (const fs::path& file : files) {
    const Verdict verdict = judge(file, variables);
    if (!verdict.problems.empty()) ++troubled;
    arguments.has("json") ? print_json(file, verdict) : print_text(file, verdict);
  }
  if (!arguments.has("json")) {
    fmt::print("Checked {}: {}.\n", counted(std::ssize(files), "file"),
               troubled == 0 ? "no problems" : fmt::format("{} with problems", troubled));
  }
  return troubled == 0 ? 0 : 1;
}

const CommandRegistration registration({
    .name = "check",
    .operands = "FILE|FOLDER...",
    .summary = "Say whether transformations and jobs would run, without running them",
    .details = "Finds malformed files, unsupported types, settings and databases, missing fields and missing callees.\n"
               "Needs no server and opens no connection. Exits with 1 if it finds a problem.",
    .options = {json_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
