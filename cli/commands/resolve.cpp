#include <algorithm>

#include "cli/program/table.h"
#include "cli/working/choices.h"
#include "cli/working/update.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  const Choices choices(arguments);
  WorkingFolder folder = WorkingFolder::open();
  std::vector<Local> locals = survey(folder);
  const Selection selection(folder, arguments.operands(), locals);
  std::erase_if(locals, [&](const Local& local) { return !local.is_in_conflict() || !selection.has(local); });
  if (locals.empty()) throw UserError("there is no conflict to resolve");
  if (arguments.has("choose") && locals.size() > 1) throw UsageError("--choose is for one file at a time");

  std::vector<Settlement> settlements;
  for (const Local& local : locals) {
    if (arguments.has("ask")) fmt::print("{}\n", local.name);
    std::optional<Settlement> settlement;
    Choices::Conflicts conflicts = choices.apply(
        [&](const meta::Chooser& choose) { return settlement.emplace(folder, local, choose).merged.conflicts; });
    settlement->merged.conflicts = std::move(conflicts);
    settlements.push_back(std::move(*settlement));
  }
  settle(folder, settlements);
  folder.save();
  std::vector<Outcome> outcomes(settlements.size());
  std::ranges::transform(settlements, outcomes.begin(), outcome_of);
  if (const int left = print_outcomes(outcomes, arguments); left > 0) {
    throw UserError("{} not resolved: settle each conflict with --ours, --theirs, --choose or --ask",
                    counted(left, "file"));
  }
  return 0;
}

const CommandRegistration registration({
    .name = "resolve",
    .operands = "[FILE]...",
    .summary = "Show the conflicts of the working folder, or choose sides",
    .details =
        "Ours is the working folder, and theirs the server. Whatever does not conflict is merged either way. For a\n"
        "third value, set it in Spoon and take ours.\n\n"
        "  samovar resolve sales/orders.ktr --choose 2=ours --theirs",
    .options = {ours_option, theirs_option, choose_option, ask_option, json_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
