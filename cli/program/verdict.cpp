#include "cli/program/verdict.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cli/program/absolute_paths.h"
#include "cli/program/known_differences.h"
#include "engine/design/connection_check.h"
#include "engine/jobs/job_plan.h"
#include "engine/runtime/plan.h"
#include "engine/runtime/registry.h"
#include "engine/runtime/transformation.h"
#include "meta/variable_syntax.h"

namespace samovar::cli {
namespace {

using engine::Problem;

/// Spoon keeps a file's name when the box that makes it count is cleared.
bool is_leftover(const meta::Reference& file) {
  const meta::Element& node = *file.node->element;
  if (file.element->name == "logfile") return !node.flag_at("set_logfile");
  if (file.element == node.find("template/filename")) {
    return !node.flag_at("template/enabled");
  }
  constexpr auto names_come_otherwise = std::to_array<std::string_view>(
      {"accept_filenames", "fileNameInField", "IsInFields", "filefield", "insertScript", "file/servlet_output"});
  return std::ranges::any_of(names_come_otherwise, [&](std::string_view flag) { return node.flag_at(flag); });
}

class Examination {
 public:
  Examination(engine::Scope& scope, const meta::Catalog* repository)
      : scope_(scope), document_(scope.definition().document), repository_(repository) {}

  Verdict conclude() {
    document_.kind() == meta::Kind::job ? plan_job() : plan_transformation();
    std::ranges::move(engine::check_connections(scope_, repository_), std::back_inserter(verdict_.problems));
    for (const meta::Call& call : meta::find_calls(document_, engine::Registry::instance())) {
      if (running_.contains(call.node->name)) examine_call(call);
    }
    for (const meta::Reference& each : meta::find_references(document_, engine::Registry::instance())) {
      const bool is_file = each.role == meta::Role::file_read || each.role == meta::Role::file_written;
      if (is_file && !is_leftover(each) && running_.contains(each.node->name))
        examine_path(*each.node, each.element->text);
    }
    for (const meta::Node& node : document_.nodes()) {
      if (running_.contains(node.name)) add_known_differences(node);
    }
    for (auto* list : {&verdict_.problems, &verdict_.absolute_paths, &verdict_.differences}) {
      const auto place = [](const Problem& each) { return std::tie(each.line, each.message); };
      std::ranges::sort(*list, {}, place);
      list->erase(std::ranges::unique(*list, {}, place).begin(), list->end());
    }
    return std::move(verdict_);
  }

 private:
  void plan_job() {
    const engine::JobPlan plan(document_);
    for (const engine::JobPlan::Entry& entry : plan.entries) {
      running_.insert(entry.node->name);
      types_.emplace(entry.node->name, entry.node->type);
    }
    take(plan.problems, plan.differences);
  }

  void plan_transformation() {
    const engine::Plan plan(scope_, repository_, true);
    for (const engine::PlannedStep& step : plan.steps) types_.emplace(step.path, step.node->type);
    for (const meta::Node& node : document_.nodes()) {
      // A sub-transformation's steps stand for the one that calls it.
      const std::string inside = fmt::format("{}/", node.name);
      const auto inner = types_.lower_bound(inside);
      if (types_.contains(node.name) || (inner != types_.end() && inner->first.starts_with(inside))) {
        running_.insert(node.name);
      }
    }
    engine::Session session({}, repository_);
    take(engine::check_transformation(session, scope_), plan.differences);
  }

  /// A setting is counted under its type.
  void take(std::vector<Problem> problems, std::vector<Problem> differences) {
    const std::string_view noun = document_.kind() == meta::Kind::job ? "entry" : "step";
    for (Problem& problem : problems) {
      const std::string_view type = type_of(problem);
      if (!problem.unsupported) {
        problem.subject = problem.message.find("there is no field") != std::string::npos ? "missing field" : "other";
      } else if (!type.empty() && engine::Registry::instance().find(document_.kind(), type) == nullptr) {
        problem.subject = fmt::format("{} type {}", noun, type);
      } else {
        problem.subject = fmt::format("{}: {}", type.empty() ? noun : type,
                                      problem.subject.empty() ? problem.message : problem.subject);
      }
    }
    for (Problem& each : differences) each.subject = fmt::format("{}: {}", type_of(each), each.message);
    verdict_.problems = std::move(problems);
    verdict_.differences = std::move(differences);
  }

  std::string_view type_of(const Problem& problem) const {
    const auto found = types_.find(problem.node);
    return found != types_.end() ? found->second : std::string_view();
  }

  static Problem at(const meta::Node& node, std::string message, std::string subject) {
    return {std::string(node.name), node.element->line, std::move(message), false, false, std::move(subject)};
  }

  bool is_redirected(const std::string& name) const {
    engine::Location mapped;
    try {
      mapped = engine::Location::parse(name, scope_.variables());
      return mapped.url() != engine::Location::parse(name).url();
    } catch (const UserError&) {
      return !mapped.path.empty();
    }
  }

  void examine_path(const meta::Node& node, const std::string& written) {
    if (written.starts_with("${Internal.") || written.starts_with("%%")) return;
    const std::string name = scope_.variables().expand(written);
    // A variable can be given another value, but one that leads to a drive stops the run all the same.
    if ((!is_absolute(written) && !is_on_windows(name)) || is_redirected(name)) return;
    verdict_.absolute_paths.push_back(at(node, name, leading_folders(name)));
    if (!is_on_windows(name)) return;
    const bool is_said = std::ranges::any_of(verdict_.problems, [&](const Problem& each) {
      return each.node == node.name && each.message.find("Windows") != std::string::npos;
    });
    if (is_said) return;
    verdict_.problems.push_back(
        at(node, fmt::format("'{}' is a Windows path; a path map can redirect it", name), "Windows path"));
  }

  /// A callee that is named by a variable, or by a place that is not at hand, may be there when the run is.
  void examine_call(const meta::Call& call) {
    const meta::Callee& callee = call.callee;
    const std::string written = callee.written();
    const bool by_file = callee.by() == meta::Callee::By::file;
    try {
      const std::string target = scope_.variables().expand(written);
      const bool is_at_hand = written.empty() || written.starts_with("${Internal.") ||
                              (by_file ? is_redirected(target) : repository_ != nullptr);
      if (by_file && !is_at_hand && !is_in_repository(target)) examine_path(*call.node, written);
      if (is_at_hand && !meta::has_variable(target)) engine::load_callee(callee, scope_.variables(), repository_);
    } catch (const UserError& error) {
      verdict_.problems.push_back(at(*call.node, error.what(), "missing callee"));
    }
  }

  bool is_in_repository(const std::string& file) const {
    return repository_ != nullptr && file.starts_with('/') && repository_->read(meta::Path(file)).has_value();
  }

  void add_known_differences(const meta::Node& node) {
    for (const KnownDifference& known : known_differences) {
      if (!known.applies_to(node)) continue;
      const std::string text = fmt::format("{} (#{})", known.text, known.section);
      verdict_.differences.push_back(at(node, text, fmt::format("{}: {}", known.type, text)));
    }
  }

  engine::Scope& scope_;
  const meta::Document& document_;
  const meta::Catalog* repository_;
  std::set<std::string_view> running_;
  std::map<std::string, std::string, std::less<>> types_;  ///< By the path of a step, or the name of an entry.
  Verdict verdict_;
};

}  // namespace

bool Verdict::is_supported() const { return is_readable && std::ranges::none_of(problems, &Problem::unsupported); }

Verdict judge(const engine::Location& location, const engine::Variables& variables, const meta::Catalog* repository) {
  bool is_readable = false;
  try {
    const auto definition = engine::load_definition(location, repository);
    if (!definition) throw UserError("there is no such file");
    const meta::Document& document = definition->document;
    if (document.kind() != meta::Kind::job) document.require_kind(meta::Kind::transformation);
    is_readable = true;

    engine::Scope scope(*definition, {}, variables);
    // A parameter without a default is given at run time.
    for (const meta::Parameter& parameter : document.parameters()) {
      if (parameter.default_value.empty()) scope.variables().remove(parameter.name);
    }
    return Examination(scope, repository).conclude();
  } catch (const UserError& error) {
    return {false, {{.message = error.what(), .subject = is_readable ? "other" : "malformed or unreadable file"}}};
  }
}

}  // namespace samovar::cli
