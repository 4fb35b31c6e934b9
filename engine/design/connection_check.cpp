#include "engine/design/connection_check.h"

#include "engine/database/connection.h"
#include "engine/database/log_table.h"
#include "engine/jobs/job_plan.h"
#include "engine/runtime/plan.h"
#include "engine/runtime/registry.h"
#include "meta/variable_syntax.h"

namespace samovar::engine {

std::vector<Problem> check_connections(Scope& scope, const meta::Catalog* repository) {
  std::vector<Problem> problems;
  const auto judge = [&](std::string_view name, const Scope& within, std::string_view node, int line) {
    const std::optional<Lack> lack = lack_of_connection(name, within);
    if (lack) problems.push_back({std::string(node), line, lack->message, true, false, lack->subject});
    try {
      if (name.empty() || meta::has_variable(name) || has_connection(name, within, repository)) return;
      throw UserError("there is no connection '{}'", name);
    } catch (const UserError& error) {
      problems.push_back({std::string(node), line, error.what(), false, false, "missing connection"});
    }
  };
  const meta::Document& document = scope.definition().document;
  const auto judge_node = [&](const meta::Node& node, const Scope& within, std::string_view path, int line) {
    const meta::NodeType* type = Registry::instance().find(document.kind(), node.type);
    if (type == nullptr) return;
    for (const meta::Element* name : meta::find_by_role(type->settings(), *node.element, meta::Role::connection)) {
      judge(name->text, within, path, line);
    }
  };

  if (document.kind() == meta::Kind::job) {
    const JobPlan plan(document);
    for (const JobPlan::Entry& entry : plan.entries) {
      judge_node(*entry.node, scope, entry.node->name, entry.node->element->line);
    }
  } else {
    const Plan plan(scope, repository, true);
    for (const PlannedStep& step : plan.steps) judge_node(*step.node, *step.scope, step.path, step.line);
  }
  for (const LogTable& table : log_tables_of(scope)) judge(table.connection, scope, "", table.line);
  return problems;
}

}  // namespace samovar::engine
