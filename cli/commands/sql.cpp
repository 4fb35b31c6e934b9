#include <algorithm>
#include <filesystem>

#include "cli/client/server_catalog.h"
#include "cli/program/remote.h"
#include "cli/terminal.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/database/database_step.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/transformation.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

/// A table, and the steps that write to it.
struct Target {
  engine::Connection connection;
  engine::TableNeed need;
  std::vector<std::string> steps;
};

std::unique_ptr<engine::ReleaseCatalog> open_server(const Arguments& arguments, const Place& place) {
  const std::optional<Access> access = find_access(arguments.value("repo").value_or(""));
  if (!access) throw UserError("there is no file {}, and no server to ask for it", arguments.operand(0));
  const ReleaseChoice choice{place.path, place.revision ? std::to_string(*place.revision) : place.tag};
  return std::unique_ptr<engine::ReleaseCatalog>(samovar_open_server_catalog(*access, choice));
}

engine::Inputs inputs_of(const Arguments& arguments) {
  engine::Inputs inputs;
  for (const std::string& given : std::span(arguments.operands()).subspan(1)) {
    const std::size_t sign = given.find('=');
    if (sign == std::string::npos) throw UsageError("'{}' is not NAME=VALUE", given);
    inputs.parameters[given.substr(0, sign)] = given.substr(sign + 1);
  }
  return inputs;
}

void note_target(engine::DatabaseStep& step, const engine::StepContext& context, std::vector<Target>& targets) {
  step.only_look();
  std::optional<engine::TableNeed> need = step.table_needed();
  if (!need || need->columns.empty()) return;
  engine::Connection connection =
      engine::find_connection(step.connection_name(), context.scope(), context.session().repository());
  const auto known = std::ranges::find_if(targets, [&](const Target& target) {
    return target.connection.name == connection.name && target.need.schema == need->schema &&
           target.need.table == need->table;
  });
  if (known == targets.end()) {
    targets.push_back({std::move(connection), *std::move(need), {std::string(context.name())}});
  } else {
    known->need.merge(*need);
    known->steps.emplace_back(context.name());
  }
}

void print_statements(const Target& target, const engine::Variables& variables, bool as_json) {
  engine::Database database(target.connection, variables, {});
  const std::vector<std::string> statements = engine::statements_to_meet(target.need, database);
  if (!statements.empty() && !as_json) {
    const std::string heading = fmt::format("{}, on {}", engine::comma_list(target.steps), target.connection.name);
    fmt::print("-- For {}\n", printable(heading));
  }
  for (const std::string& statement : statements) {
    if (as_json) {
      Json line;
      line.set_text("connection", target.connection.name)
          .set_text("table", target.need.table)
          .set_text("sql", statement);
      fmt::print("{}\n", line.dump());
    } else {
      fmt::print("{};\n", meta::trimmed(statement));
    }
  }
}

int run(const Arguments& arguments) {
  const std::string name = arguments.operand(0);
  engine::Variables variables = engine::startup_variables();
  std::unique_ptr<engine::ReleaseCatalog> server;
  engine::Location location{fs::absolute(name).lexically_normal()};
  if (std::error_code ignored; arguments.has("repo") || (name.starts_with('/') && !fs::exists(name, ignored))) {
    const Place place(name);
    server = open_server(arguments, place);
    for (const auto& [variable, value] : server->release().variables) variables.set(variable, value);
    location = engine::Location::of(place.path);
  }
  const auto definition = engine::load_definition(location, server.get());
  if (!definition) throw UserError("{} does not exist", name);
  definition->document.require_kind(meta::Kind::transformation);

  engine::Scope scope(*definition, inputs_of(arguments), variables);
  engine::Session session({}, server.get());
  std::vector<Target> targets;
  std::vector<engine::Problem> problems =
      engine::survey_transformation(session, scope, [&](engine::Step& step, const engine::StepContext& context) {
        if (auto* on_database = dynamic_cast<engine::DatabaseStep*>(&step)) note_target(*on_database, context, targets);
      });
  for (const Target& target : targets) {
    try {
      print_statements(target, scope.variables(), arguments.has("json"));
    } catch (const UserError& error) {
      problems.push_back({target.steps.front(), 0, error.what()});
    }
  }
  for (const engine::Problem& problem : problems) {
    const std::string step = problem.node.empty() ? "" : fmt::format("'{}': ", problem.node);
    fmt::print(stderr, "{}\n", printable(fmt::format("{}: {}{}", name, step, problem.message)));
  }
  return problems.empty() ? 0 : 1;
}

const CommandRegistration registration({
    .name = "sql",
    .operands = "FILE|PATH[@REV] [NAME=VALUE...]",
    .summary = "Print the SQL that makes the tables a transformation writes to",
    .details =
        "Connects to the transformation's databases, and changes nothing in them. Prints what they lack: tables,\n"
        "columns, room in columns, indexes and sequences. NAME=VALUE sets a parameter. Exits with 1 if a step could\n"
        "not be looked at.",
    .options = {json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
