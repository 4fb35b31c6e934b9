#include <algorithm>

#include "cli/program/named_document.h"
#include "cli/terminal.h"
#include "engine/database/database_step.h"
#include "engine/database/log_table.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/transformation.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

/// A table, and the steps that write to it.
struct Target {
  engine::Connection connection;
  engine::TableNeed need;
  std::vector<std::string> steps;
};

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
  const NamedDocument named(arguments);
  const meta::Document& document = named.definition->document;
  const bool is_job = document.kind() == meta::Kind::job;
  if (!is_job) document.require_kind(meta::Kind::transformation);

  engine::Scope scope(*named.definition, inputs_of(arguments), named.variables);
  engine::Session session({}, named.server.get());
  std::vector<Target> targets;
  const auto visit = [&](engine::Step& step, const engine::StepContext& context) {
    if (auto* on_database = dynamic_cast<engine::DatabaseStep*>(&step)) note_target(*on_database, context, targets);
  };
  std::vector<engine::Problem> problems;
  if (!is_job) problems = engine::survey_transformation(session, scope, visit);
  for (const engine::LogTable& table : engine::log_tables_of(scope)) {
    try {
      targets.push_back({engine::find_connection(table.connection, scope, named.server.get()), table.need(),
                         std::vector<std::string>(1, "the log")});
    } catch (const UserError& error) {
      problems.push_back({"", table.line, fmt::format("log table {}: {}", table.table, error.what())});
    }
  }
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
    .summary = "Print the SQL that makes the tables a transformation writes to, and log tables",
    .details =
        "Connects to the transformation's databases, and changes nothing in them. Prints what they lack: tables,\n"
        "columns, room in columns, indexes and sequences. NAME=VALUE sets a parameter. Exits with 1 if a step could\n"
        "not be looked at.",
    .options = {json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
