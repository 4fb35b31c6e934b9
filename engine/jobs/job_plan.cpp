#include "engine/jobs/job_plan.h"

#include <algorithm>
#include <map>

#include "engine/runtime/missing_types.h"
#include "engine/runtime/registry.h"
#include "engine/runtime/unplaced_settings.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// Hops name an entry in any letter case, and one of its boxes by number.
using Address = std::pair<std::string, int>;

Address address_of(std::string_view name, int copy) { return {meta::name_key(name), copy}; }

bool is_start(const meta::Node& node) {
  return meta::equal_ignoring_ascii_case(node.type, "SPECIAL") && node.element->flag_at("start");
}

/// All boxes of an entry run with the settings of the first.
void read_entry(JobPlan& plan, JobPlan::Entry& entry, const meta::Node& first_box) {
  const std::string name(entry.node->name);
  entry.launches_in_parallel = entry.node->element->flag_at("parallel");
  const auto* type = static_cast<const EntryType*>(Registry::instance().runnable(Extension::entry, first_box.type));
  if (type == nullptr) {
    plan.lacks_types = true;
    plan.problems.push_back(
        {name, entry.node->element->line, missing_type_message(meta::Kind::job, first_box.type), true});
    return;
  }
  std::vector<meta::SettingProblem> found;
  refuse_unplaced_settings(*first_box.element, found);
  entry.traits = type->traits;
  entry.action = type->read(*first_box.element, found);
  for (const meta::SettingProblem& problem : found) {
    (problem.is_difference ? plan.differences : plan.problems)
        .push_back({name, problem.line, problem.message, problem.unsupported, problem.is_difference, problem.subject});
  }
}

}  // namespace

JobPlan::JobPlan(const meta::Document& document) {
  const auto start = std::ranges::find_if(document.nodes(), is_start);
  if (start == document.nodes().end()) {
    problems.push_back({"", document.root().line, "Couldn't find starting point in this job."});
    return;
  }

  std::map<Address, const meta::Node*> nodes;
  for (const meta::Node& node : document.nodes()) nodes.emplace(address_of(node.name, node.copy), &node);
  std::multimap<Address, const meta::Hop*> hops;
  for (const meta::Hop& hop : document.hops()) {
    if (hop.enabled) hops.emplace(address_of(hop.from, hop.from_copy), &hop);
  }

  std::map<const meta::Node*, std::size_t> places{{&*start, 0}};
  entries.push_back({&*start});
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const meta::Node& node = *entries[at].node;
    const auto first_box = nodes.find(address_of(node.name, 0));
    read_entry(*this, entries[at], node.copy != 0 && first_box != nodes.end() ? *first_box->second : node);
    for (auto [out, end] = hops.equal_range(address_of(node.name, node.copy)); out != end; ++out) {
      const meta::Hop& hop = *out->second;
      const auto target = nodes.find(address_of(hop.to, hop.to_copy));
      if (target == nodes.end()) {
        problems.push_back({std::string(node.name), hop.element->line,
                            fmt::format("a hop leads to '{}', which is no entry of this job", hop.to)});
        continue;
      }
      const auto [place, is_new] = places.emplace(target->second, entries.size());
      if (is_new) entries.push_back({target->second});
      entries[at].links.push_back({place->second, hop.when});
    }
  }
}

}  // namespace samovar::engine
