#include "cli/working/choices.h"

#include <cstdio>
#include <tuple>

#include "cli/terminal.h"
#include "cli/working/changes.h"
#include "engine/runtime/registry.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

using meta::Side;

std::optional<Side> side_called(std::string_view word) {
  if (word == "ours" || word == "o") return Side::ours;
  if (word == "theirs" || word == "t") return Side::theirs;
  return std::nullopt;
}

/// Without the title, which an earlier choice of a name may change.
auto sign_of(const meta::Conflict& conflict) {
  return std::tuple(conflict.site.subject, conflict.site.setting, conflict.ours, conflict.theirs);
}

}  // namespace

Choices::Choices(const Arguments& arguments) : asks_(arguments.has("ask")) {
  if (arguments.has("ours") && arguments.has("theirs")) throw UsageError("--ours and --theirs contradict each other");
  if (arguments.has("ours")) rest_ = Side::ours;
  if (arguments.has("theirs")) rest_ = Side::theirs;
  const std::optional<std::string> list = arguments.value("choose");
  if (!list) return;
  for (const std::string_view choice : meta::split(*list, ',')) {
    const auto halves = meta::split(choice, '=');
    const std::size_t number = meta::parse_integer<std::size_t>(halves.front()).value_or(0);
    const std::optional<Side> side = side_called(halves.back());
    if (halves.size() != 2 || number == 0 || !side) throw UsageError("--choose takes a list such as 1=theirs,2=ours");
    numbered_[number] = *side;
  }
}

std::optional<Side> Choices::choose(const meta::Conflict& conflict, std::size_t number) const {
  if (numbered_.contains(number)) return numbered_.at(number);
  if (rest_ || !asks_) return rest_;
  print_conflict(conflict, number);
  std::fflush(stdout);
  for (;;) {
    fmt::print(stderr, "Take (o)urs or (t)heirs? ");
    const std::optional<std::string> answer = read_line();
    if (!answer) return std::nullopt;
    if (const std::optional<Side> side = side_called(meta::trimmed(*answer))) return side;
  }
}

Choices::Conflicts Choices::apply(const std::function<Conflicts(const meta::Chooser&)>& merge) const {
  Conflicts conflicts = merge({});
  if (!conflicts.empty() && (rest_ || asks_ || !numbered_.empty())) {
    std::multimap<decltype(sign_of(conflicts.front())), std::size_t> waiting;
    for (std::size_t index = 0; index < conflicts.size(); ++index) waiting.emplace(sign_of(conflicts[index]), index);
    merge([&](const meta::Conflict& conflict) {
      std::size_t index = conflicts.size();
      if (const auto [first, last] = waiting.equal_range(sign_of(conflict)); first != last) {
        index = waiting.extract(first).mapped();
      } else {
        conflicts.push_back(conflict);
      }
      return conflicts[index].chosen = choose(conflict, index + 1);
    });
    // The other choices have done away with these.
    for (const auto& [sign, index] : waiting) conflicts[index].chosen = Side::ours;
  }
  if (!numbered_.empty() && numbered_.rbegin()->first > conflicts.size()) {
    throw UserError("there is no conflict {}", numbered_.rbegin()->first);
  }
  return conflicts;
}

meta::Merged Choices::merged(const meta::FileVersion& base, const meta::FileVersion& ours,
                             const meta::FileVersion& theirs) const {
  meta::Merged result;
  result.conflicts = apply([&](const meta::Chooser& chooser) {
    result = meta::merge(base, ours, theirs, engine::Registry::instance(), chooser);
    return result.conflicts;
  });
  return result;
}

}  // namespace samovar::cli
