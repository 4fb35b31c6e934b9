#include "cli/program/named_document.h"
#include "cli/terminal.h"
#include "engine/database/database.h"
#include "engine/runtime/registry.h"
#include "engine/runtime/scope.h"
#include "meta/connections.h"

namespace samovar::cli {
namespace {

std::vector<std::string> names_to_try(const Arguments& arguments, const meta::Document& document) {
  std::vector<std::string> names(arguments.operands().begin() + 1, arguments.operands().end());
  if (!names.empty()) return names;
  for (const meta::NamedConnection& connection : meta::find_connections(document, engine::Registry::instance())) {
    if (connection.first_use != nullptr) names.emplace_back(connection.name);
  }
  if (names.empty()) throw UserError("{} uses no connection: name the one to try", document.source());
  return names;
}

bool opens(const std::string& name, const std::function<engine::Connection()>& find, const engine::Scope& scope,
           const Arguments& arguments) {
  std::string failure;
  try {
    const engine::Database database(find(), scope.variables(), {});
  } catch (const UserError& error) {
    failure = error.what();
  }
  if (arguments.has(json_option.name)) {
    Json outcome;
    outcome.set_text("name", name).set_flag("opens", failure.empty());
    if (!failure.empty()) outcome.set_text("error", failure);
    fmt::print("{}\n", outcome.dump());
  } else {
    fmt::print("{}\n", printable(failure.empty() ? fmt::format("The connection '{}' opens.", name) : failure));
  }
  return failure.empty();
}

int run(const Arguments& arguments) {
  const NamedDocument named(arguments);
  const engine::Scope scope(*named.definition, {}, named.variables);
  const meta::Document& document = named.definition->document;
  if (document.kind() == meta::Kind::connection) {
    if (arguments.operands().size() > 1)
      throw UsageError("{} is one connection, and takes no names", document.source());
    const auto read = [&] { return engine::read_connection(document.root(), scope.variables()); };
    return opens(std::string(document.name()), read, scope, arguments) ? 0 : 1;
  }
  int status = 0;
  for (const std::string& name : names_to_try(arguments, document)) {
    if (!opens(
            name, [&] { return engine::find_connection(name, scope, named.server.get()); }, scope, arguments))
      status = 1;
  }
  return status;
}

const CommandRegistration registration({
    .name = "connection test",
    .operands = "FILE|PATH[@REV] [NAME...]",
    .summary = "Try to open database connections",
    .details =
        "Takes a .kdb file, or a transformation or job, here or in the repository. Of a transformation or job it\n"
        "tries the connections that are named, or else those that it uses, as a run would find them. It connects\n"
        "from this machine, and exits with 1 if one does not open.",
    .options = {json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
