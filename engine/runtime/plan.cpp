#include "engine/runtime/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/runtime/registry.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

class Planner {
 public:
  Planner(Plan& plan, const meta::Document& document, const Variables& variables)
      : plan_(plan), document_(document), variables_(variables) {
    choose_steps();
    add_hops();
    for (const meta::Element* handling : document.root().find_all("step_error_handling/error"))
      add_error_hop(*handling);
    for (PlannedStep& step : plan.steps) read_step(step);
    order_steps();
  }

 private:
  /// A step runs if it is on an enabled hop, or is drawn with no hop at all. Of two with one name, the last counts.
  void choose_steps() {
    std::map<std::string, bool> on_enabled_hop;
    for (const meta::Hop& hop : document_.hops()) {
      if (hop.from.empty() || hop.to.empty()) continue;
      for (const std::string_view end : {hop.from, hop.to}) on_enabled_hop[meta::name_key(end)] |= hop.enabled;
    }
    for (const meta::Node& node : document_.nodes()) {
      const std::string key = meta::name_key(node.name);
      const auto hopped = on_enabled_hop.find(key);
      if (hopped != on_enabled_hop.end() ? !hopped->second : !node.element->flag_at("GUI/draw", true)) continue;
      const auto [place, is_new] = by_name_.emplace(key, plan_.steps.size());
      if (is_new) plan_.steps.emplace_back();
      plan_.steps[place->second].node = &node;
    }
  }

  std::optional<std::size_t> find_step(std::string_view name) const {
    const auto found = by_name_.find(meta::name_key(name));
    return found != by_name_.end() ? std::optional(found->second) : std::nullopt;
  }

  void add_hops() {
    std::set<std::pair<std::size_t, std::size_t>> seen;
    for (const meta::Hop& hop : document_.hops()) {
      if (!hop.enabled || hop.from.empty() || hop.to.empty()) continue;
      const auto from = find_step(hop.from);
      const auto to = find_step(hop.to);
      if (!from || !to) {
        plan_.problems.push_back(
            {"", hop.element->line,
             fmt::format("a hop names the step '{}', which is missing", from ? hop.to : hop.from)});
      } else if (seen.emplace(*from, *to).second) {
        plan_.steps[*from].hops_out.push_back(plan_.hops.size());
        plan_.steps[*to].hops_in.push_back(plan_.hops.size());
        plan_.hops.push_back({*from, *to});
      }
    }
  }

  /// Without its hop, error handling does not apply, and a bad row fails the run.
  void add_error_hop(const meta::Element& handling) {
    const auto from = find_step(handling.text_at("source_step"));
    const auto to = find_step(handling.text_at("target_step"));
    if (!from || !to || !handling.flag_at("is_enabled")) return;
    PlannedStep& step = plan_.steps[*from];
    const auto hop = std::ranges::find(step.hops_out, *to, [&](std::size_t index) { return plan_.hops[index].to; });
    if (hop == step.hops_out.end() || step.error_handling) return;

    const auto text = [&](std::string_view path) { return variables_.expand(handling.text_at(path)); };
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

  void read_step(PlannedStep& step) {
    const meta::Element& element = *step.node->element;
    std::vector<meta::SettingProblem> problems;
    meta::Form form(element, problems);
    form.flag(step.distributes, {"distribute"});
    form.unsupported({"custom_distribution", "Custom distribution of rows"});
    form.unsupported({"partitioning/method", "Partitioning"}, {"none"});
    read_copies(step, problems);

    if (const meta::NodeType* type = Registry::instance().find(meta::Kind::transformation, step.node->type)) {
      step.make = static_cast<const StepType*>(type)->read(element, problems);
      for (const meta::Element* info : meta::find_by_role(type->settings(), element, meta::Role::info_step)) {
        for (const std::size_t hop : step.hops_in)
          plan_.hops[hop].is_info |= plan_.hops[hop].from == find_step(info->text);
      }
    } else {
      problems.push_back({element.line, fmt::format("the step type '{}' is not supported", step.node->type), true});
    }
    for (meta::SettingProblem& problem : problems) {
      step.make = nullptr;
      plan_.problems.push_back(
          {std::string(step.node->name), problem.line, std::move(problem.message), problem.unsupported});
    }
  }

  /// As in Kettle, what is not a number, such as an unset variable, means one copy.
  void read_copies(PlannedStep& step, std::vector<meta::SettingProblem>& problems) const {
    const std::string text = variables_.expand(step.node->element->text_at("copies"));
    const std::int64_t copies = meta::parse_integer<std::int64_t>(meta::trimmed(text)).value_or(1);
    if (copies >= 1 && copies <= Plan::max_copies) {
      step.copies = static_cast<int>(copies);
    } else {
      problems.push_back({step.node->element->line, fmt::format("the number of copies is {}, and must be from 1 to {}",
                                                                copies, Plan::max_copies)});
    }
  }

  void order_steps() {
    std::vector<std::size_t> unordered_sources;
    for (const PlannedStep& step : plan_.steps) {
      if (step.hops_in.empty()) plan_.order.push_back(unordered_sources.size());
      unordered_sources.push_back(step.hops_in.size());
    }
    for (std::size_t next = 0; next < plan_.order.size(); ++next) {
      const PlannedStep& step = plan_.steps[plan_.order[next]];
      std::vector<std::size_t> hops = step.hops_out;
      if (step.error_handling) hops.push_back(step.error_handling->hop);
      for (const std::size_t hop : hops) {
        if (--unordered_sources[plan_.hops[hop].to] == 0) plan_.order.push_back(plan_.hops[hop].to);
      }
    }
    const auto stuck = std::ranges::find_if(unordered_sources, [](std::size_t count) { return count > 0; });
    if (stuck == unordered_sources.end()) return;
    const meta::Node& node = *plan_.steps[stuck - unordered_sources.begin()].node;
    plan_.problems.push_back({std::string(node.name), node.element->line, "the hops that lead here form a loop"});
  }

  Plan& plan_;
  const meta::Document& document_;
  const Variables& variables_;
  std::map<std::string, std::size_t> by_name_;
};

}  // namespace

Plan::Plan(const meta::Document& document, const Variables& variables) {
  const Planner planner(*this, document, variables);
}

}  // namespace samovar::engine
