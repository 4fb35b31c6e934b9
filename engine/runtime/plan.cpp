#include "engine/runtime/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/runtime/missing_types.h"
#include "engine/runtime/registry.h"
#include "engine/runtime/unplaced_settings.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using SettingProblems = std::vector<meta::SettingProblem>;

/// Adds one document's steps and hops to a plan.
class Planner {
 public:
  struct Setting {
    Plan& plan;
    const meta::Catalog* repository = nullptr;
    bool only_checking = false;
    std::string prefix;  ///< Of the steps' paths.
    int line = 0;        ///< Of the outermost inlay.
    int depth = 0;
  };

  Planner(Setting setting, Scope& scope)
      : setting_(std::move(setting)), plan_(setting_.plan), scope_(scope), document_(scope.definition().document) {
    for (const meta::Node* node : nodes_that_run()) add_node(*node);
    add_hops();
    for (const meta::Element* handling : document_.root().find_all("step_error_handling/error"))
      add_error_hop(*handling);
  }

 private:
  /// A step of the plan, or an inlay.
  struct Place {
    const meta::Node* node = nullptr;
    std::size_t index = 0;
    std::unique_ptr<Planner> inner;
  };
  /// One end of a hop.
  struct End {
    std::size_t step = 0;
    std::string_view name;
    std::vector<Rename> renames;
  };

  /// A step runs if it is on an enabled hop, or is drawn with no hop at all. Of two with one name, the last counts.
  std::vector<const meta::Node*> nodes_that_run() const {
    std::map<std::string, bool> on_enabled_hop;
    for (const meta::Hop& hop : document_.hops()) {
      if (hop.from.empty() || hop.to.empty()) continue;
      for (const std::string_view end : {hop.from, hop.to}) on_enabled_hop[meta::name_key(end)] |= hop.enabled;
    }
    std::map<std::string, std::size_t> places;
    std::vector<const meta::Node*> nodes;
    for (const meta::Node& node : document_.nodes()) {
      const std::string key = meta::name_key(node.name);
      const auto hopped = on_enabled_hop.find(key);
      if (hopped != on_enabled_hop.end() ? !hopped->second : !node.element->flag_at("GUI/draw", true)) continue;
      const auto [place, is_new] = places.emplace(key, nodes.size());
      if (is_new) nodes.emplace_back();
      nodes[place->second] = &node;
    }
    return nodes;
  }

  const Place* find(std::string_view name) const {
    const auto found = places_.find(meta::name_key(name));
    return found != places_.end() ? &found->second : nullptr;
  }

  void report(std::string_view node, meta::SettingProblem problem) {
    (problem.is_difference ? plan_.differences : plan_.problems)
        .push_back({setting_.prefix + std::string(node), setting_.depth > 0 ? setting_.line : problem.line,
                    std::move(problem.message), problem.unsupported, problem.is_difference,
                    std::move(problem.subject)});
  }

  void add_node(const meta::Node& node) {
    const meta::Element& element = *node.element;
    PlannedStep step{&node, &scope_, setting_.prefix + std::string(node.name),
                     setting_.depth > 0 ? setting_.line : element.line};
    SettingProblems problems;
    meta::Form form(element, problems);
    form.flag(step.distributes, {"distribute"});
    form.unsupported({"custom_distribution", "Custom distribution of rows"});
    step.partitioning = Partitioning::of(element, document_, problems);
    step.copies = copies_of(step, problems);

    Place& place = places_[meta::name_key(node.name)] = {&node};
    const auto* type = static_cast<const StepType*>(Registry::instance().runnable(Extension::step, node.type));
    if (type != nullptr) refuse_unplaced_settings(element, problems);
    if (type == nullptr) {
      plan_.lacks_types = true;
      problems.push_back({element.line, missing_type_message(meta::Kind::transformation, node.type), true});
    } else if (type->inlay != nullptr) {
      add_inlay(*type, step, place, problems);
    } else if (StepType::Maker make = type->read(element, problems);
               std::ranges::all_of(problems, &meta::SettingProblem::is_difference)) {
      step.make = std::move(make);
    }
    for (meta::SettingProblem& problem : problems) report(node.name, std::move(problem));
    if (place.inner) return;
    place.index = plan_.steps.size();
    plan_.steps.push_back(std::move(step));
  }

  /// As in Kettle, what is not a number, such as an unset variable, means one copy.
  int copies_of(const PlannedStep& step, SettingProblems& problems) const {
    const std::string text = scope_.variables().expand(step.node->element->text_at("copies"));
    const std::int64_t copies = step.partitioning.ids.empty()
                                    ? meta::parse_integer<std::int64_t>(meta::trimmed(text)).value_or(1)
                                    : std::ssize(step.partitioning.ids);
    if (copies >= 1 && copies <= Plan::max_copies) return static_cast<int>(copies);
    problems.push_back(
        {step.line, fmt::format("the number of copies is {}, and must be from 1 to {}", copies, Plan::max_copies)});
    return 1;
  }

  void add_inlay(const StepType& type, const PlannedStep& step, Place& place, SettingProblems& problems) {
    if (!step.partitioning.ids.empty())
      problems.push_back({step.line, "a sub-transformation cannot be partitioned", true});
    if (setting_.depth == Plan::max_inlay_depth || plan_.inlays.size() == Plan::max_inlays) {
      throw UserError("sub-transformations are limited to {} levels and {} in all; does '{}' call itself?",
                      Plan::max_inlay_depth, Plan::max_inlays, step.node->name);
    }
    try {
      plan_.inlays.push_back(type.inlay(*step.node->element, scope_, setting_.repository, problems));
    } catch (const UserError& error) {
      if (!setting_.only_checking) problems.push_back({step.line, error.what()});
      return;
    }
    place.index = plan_.inlays.size() - 1;
    place.inner = std::make_unique<Planner>(
        Setting{plan_, setting_.repository, setting_.only_checking, step.path + "/", step.line, setting_.depth + 1},
        *plan_.inlays.back().scope);
  }

  /// The steps that a hop between `place` and `other` joins on to: the step itself, or those at an inlay's ports.
  std::vector<End> ends(const Place& place, const Place& other, std::vector<Inlay::Port> Inlay::*side) {
    if (!place.inner) return {{place.index, place.node->name}};
    const std::vector<Inlay::Port>& ports = plan_.inlays[place.index].*side;
    const auto names_other = [&](const Inlay::Port& port) { return find(port.outer_step) == &other; };
    const bool is_named = std::ranges::any_of(ports, names_other);
    std::vector<End> found;
    for (const Inlay::Port& port : ports) {
      if (is_named ? !names_other(port) : find(port.outer_step) != nullptr) continue;
      const Place* inner = place.inner->find(port.inner_step);
      if (inner != nullptr && !inner->inner) found.push_back({inner->index, place.node->name, port.renames});
    }
    return found;
  }

  void add_hops() {
    std::set<std::pair<const Place*, const Place*>> seen;
    for (const meta::Hop& hop : document_.hops()) {
      if (!hop.enabled || hop.from.empty() || hop.to.empty()) continue;
      const Place* from = find(hop.from);
      const Place* to = find(hop.to);
      if (from == nullptr || to == nullptr) {
        report("", {hop.element->line,
                    fmt::format("a hop names the step '{}', which is missing", from != nullptr ? hop.to : hop.from)});
      } else if (seen.emplace(from, to).second) {
        add_hop(*from, *to);
      }
    }
  }

  void add_hop(const Place& from, const Place& to) {
    for (const End& source : ends(from, to, &Inlay::outputs)) {
      if (from.inner) plan_.steps[source.step].distributes = from.node->element->flag_at("distribute", true);
      for (const End& target : ends(to, from, &Inlay::inputs)) {
        PlannedHop hop{source.step, target.step, source.name, target.name, source.renames};
        hop.renames.insert(hop.renames.end(), target.renames.begin(), target.renames.end());
        hop.is_info = !to.inner && is_info_of(*to.node, from);
        plan_.steps[hop.from].hops_out.push_back(plan_.hops.size());
        plan_.steps[hop.to].hops_in.push_back(plan_.hops.size());
        plan_.hops.push_back(std::move(hop));
      }
    }
  }

  bool is_info_of(const meta::Node& node, const Place& source) const {
    const meta::NodeType* type = Registry::instance().find(meta::Kind::transformation, node.type);
    return type != nullptr &&
           std::ranges::any_of(meta::find_by_role(type->settings(), *node.element, meta::Role::info_step),
                               [&](const meta::Element* info) { return find(info->text) == &source; });
  }

  /// Without its hop, error handling does not apply, and a bad row fails the run.
  void add_error_hop(const meta::Element& handling) {
    const Place* from = find(handling.text_at("source_step"));
    const Place* to = find(handling.text_at("target_step"));
    if (from == nullptr || to == nullptr || from->inner || !handling.flag_at("is_enabled")) return;
    PlannedStep& step = plan_.steps[from->index];
    const auto hop =
        std::ranges::find(step.hops_out, to->node->name, [&](std::size_t index) { return plan_.hops[index].to_name; });
    if (hop == step.hops_out.end() || step.error_handling) return;

    const auto text = [&](std::string_view path) { return scope_.variables().expand(handling.text_at(path)); };
    const auto limit = [&](std::string_view path) {
      return meta::parse_integer<std::int64_t>(meta::trimmed(text(path))).value_or(0);
    };
    step.error_handling = {*hop,
                           text("nr_valuename"),
                           text("descriptions_valuename"),
                           text("fields_valuename"),
                           text("codes_valuename"),
                           limit("max_errors"),
                           limit("max_pct_errors"),
                           limit("min_pct_rows")};
    plan_.hops[*hop].carries_errors = true;
    step.hops_out.erase(hop);
  }

  Setting setting_;
  Plan& plan_;
  Scope& scope_;
  const meta::Document& document_;
  std::map<std::string, Place> places_;
};

void order_steps(Plan& plan) {
  std::vector<std::size_t> unordered_sources;
  for (const PlannedStep& step : plan.steps) {
    if (step.hops_in.empty()) plan.order.push_back(unordered_sources.size());
    unordered_sources.push_back(step.hops_in.size());
  }
  for (std::size_t next = 0; next < plan.order.size(); ++next) {
    const PlannedStep& step = plan.steps[plan.order[next]];
    std::vector<std::size_t> hops = step.hops_out;
    if (step.error_handling) hops.push_back(step.error_handling->hop);
    for (const std::size_t hop : hops) {
      if (--unordered_sources[plan.hops[hop].to] == 0) plan.order.push_back(plan.hops[hop].to);
    }
  }
  const auto stuck = std::ranges::find_if(unordered_sources, [](std::size_t count) { return count > 0; });
  if (stuck == unordered_sources.end()) return;
  const PlannedStep& step = plan.steps[stuck - unordered_sources.begin()];
  plan.problems.push_back({step.path, step.line, "the hops that lead here form a loop"});
}

}  // namespace

Plan::Plan(Scope& scope, const meta::Catalog* repository, bool only_checking) {
  const Planner planner({*this, repository, only_checking}, scope);
  order_steps(*this);
}

}  // namespace samovar::engine
