#include "repo-server/runs/checker.h"

#include <algorithm>

#include <unistd.h>

#include "engine/runtime/child_process.h"
#include "engine/runtime/time_limit.h"
#include "meta/text.h"
#include "repo-server/store/refusal.h"
#include "repo-server/support/server_log.h"

namespace samovar::runs {
namespace {

using store::Reason;
using store::Refusal;

constexpr std::chrono::seconds longest{20};
constexpr std::size_t max_answer_bytes = std::size_t{64} << 20;

/// With only the environment of a worker, whose values stay out of the list of processes.
engine::ChildCommand command_of(const LocalSettings& settings) {
  const auto name_in = [](std::string_view line) { return std::string(line.substr(0, line.find('='))); };
  engine::ChildCommand command{.words = {"/usr/bin/env"}};
  for (const std::string& line : settings.environment)
    command.environment[name_in(line)] = line.substr(line.find('=') + 1);
  for (char** line = environ; *line != nullptr; ++line) {
    if (!command.environment.contains(name_in(*line))) command.words.push_back("--unset=" + name_in(*line));
  }
  std::ranges::move(settings.command(), std::back_inserter(command.words));
  return command;
}

}  // namespace

std::string Checker::ask(const std::string& request) {
  if (!turns_.try_acquire_for(longest)) throw Refusal(Reason::throttled, "the server is busy with other checks");
  const std::unique_ptr<Checker, void (*)(Checker*)> turn(this, [](Checker* self) { self->turns_.release(); });

  const engine::Descriptor input = file_in_memory(request);
  engine::ChildCommand command = command_of(settings_);
  command.input_file = fmt::format("/proc/self/fd/{}", input.number());

  const engine::TimeLimit patience(longest);
  std::string answer;
  std::string said;
  const std::optional<int> status =
      engine::run_child(command, patience.token(), [&](engine::ChildStream stream, std::string_view piece) {
        (stream == engine::ChildStream::output ? answer : said) += piece;
        if (answer.size() + said.size() > max_answer_bytes)
          throw Refusal(Reason::too_large, "the steps' fields are over the limit of {} MiB", max_answer_bytes >> 20);
      });
  if (!status) throw Refusal(Reason::rejected, "the check has taken more than {} seconds", longest.count());
  if (*status == 0) return answer;
  log_event("check", {{"status", *status}, {"error", engine::output_as_text(meta::trimmed(said).substr(0, 500))}});
  throw Refusal(Reason::rejected, "the check ended with the status {}; the server's log says more", *status);
}

}  // namespace samovar::runs
