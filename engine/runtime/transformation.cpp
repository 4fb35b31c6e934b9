#include "engine/runtime/transformation.h"

#include <algorithm>
#include <deque>
#include <thread>

#include "engine/runtime/lane.h"

namespace samovar::engine {
namespace {

class Run {
 public:
  Run(Session& session, const TransformationCall& call) : state_(session, call), copies_(plan().steps.size()) {}
  ~Run() {
    for (StepCopy& step : steps_) step.destroy();
  }

  Result execute() {
    const Log log = state_.call.log.about(state_.call.name);
    for (const Problem& problem : plan().problems) {
      log.error("{}:{}: {}{}", state_.call.document.source(), problem.line,
                problem.node.empty() ? "" : fmt::format("step '{}': ", problem.node), problem.message);
    }
    if (!plan().problems.empty()) return {.success = false, .errors = 1, .started = false};

    log.basic("Dispatching started for transformation [{}]", state_.call.name);
    const std::stop_callback on_stop(state_.call.stop, [&] { state_.give_up(); });
    if (construct_steps() && open_steps()) {
      form_lanes();
      run_lanes();
    }
    Result result = std::move(state_.result);
    result.steps = progress();
    for (const StepProgress& step : result.steps) result.errors += step.counters.errors;
    result.stopped = state_.given_up && result.errors == 0;
    result.success = !state_.given_up;
    return result;
  }

  std::vector<Problem> check() {
    state_.only_checking = true;
    std::vector<Problem> problems = plan().problems;
    for (const std::size_t index : plan().order) {
      const PlannedStep& planned = plan().steps[index];
      const auto is_known = [&](std::size_t hop) { return state_.hop_layouts[hop] != nullptr; };
      if (!planned.make || !std::ranges::all_of(planned.hops_in, is_known)) continue;
      const auto report = [&](std::string message) {
        problems.push_back({std::string(planned.node->name), planned.node->element->line, std::move(message)});
      };
      try {
        StepCopy& step = steps_.emplace_back(state_, planned, 0);
        step.construct();
        for (const auto& [hop, misfit] : step.misfits()) report(misfit);
      } catch (const UserError& error) {
        report(error.what());
      } catch (const Unjudged&) {
        continue;
      }
    }
    return problems;
  }

 private:
  const Plan& plan() const { return state_.plan; }

  bool construct_steps() {
    for (const std::size_t index : plan().order) {
      for (int copy = 0; copy < plan().steps[index].copies; ++copy) {
        StepCopy& step = steps_.emplace_back(state_, plan().steps[index], copy);
        copies_[index].push_back({&step});
        try {
          step.construct();
        } catch (const std::exception& error) {
          step.fail(error);
          state_.result.started = dynamic_cast<const CannotStart*>(&error) == nullptr;
          return false;
        }
      }
    }
    return true;
  }

  bool open_steps() {
    for (StepCopy& step : steps_) {
      if (state_.given_up) break;
      try {
        step.step().open();
      } catch (const std::exception& error) {
        step.fail(error);
        state_.result.started = false;
      }
    }
    return !state_.given_up;
  }

  void form_lanes() {
    std::vector<bool> fused(plan().hops.size());
    for (const std::size_t index : plan().order) {
      const std::optional<std::size_t> hop = fusable_hop_into(index);
      for (Placed& placed : copies_[index]) {
        Lane* before = hop ? copies_[plan().hops[*hop].from][placed.step->copy()].lane : nullptr;
        if (before != nullptr && before->can_fuse(*placed.step)) {
          before->fuse(*placed.step);
          fused[*hop] = true;
          placed.lane = before;
        } else {
          placed.lane = &lanes_.emplace_back(state_, *placed.step);
        }
      }
    }
    for (std::size_t hop = 0; hop < plan().hops.size(); ++hop) {
      if (!fused[hop]) lay_pipes(hop);
    }
  }

  /// The step's only main input, if that connects copy to copy.
  std::optional<std::size_t> fusable_hop_into(std::size_t step) const {
    std::vector<std::size_t> main = plan().steps[step].hops_in;
    std::erase_if(main, [&](std::size_t hop) { return plan().hops[hop].is_info; });
    if (main.size() != 1) return std::nullopt;
    const PlannedHop& hop = plan().hops[main.front()];
    if (hop.carries_errors || copies_[hop.from].size() != copies_[step].size()) return std::nullopt;
    return main.front();
  }

  void lay_pipes(std::size_t hop) {
    const std::vector<Placed>& writers = copies_[plan().hops[hop].from];
    const std::vector<Placed>& readers = copies_[plan().hops[hop].to];
    // Each copy of a lookup needs the whole table, whichever rows of the main input it is dealt.
    const bool to_every_copy = plan().hops[hop].is_info && readers.front().step->has_input();
    const bool copy_to_copy = writers.size() == readers.size() && !to_every_copy;
    for (const Placed& writer : writers) {
      Outlet::Hand hand;
      for (const Placed& reader : readers) {
        if (copy_to_copy && reader.step->copy() != writer.step->copy()) continue;
        Pipe& pipe = state_.exchange.add_pipe();
        pipe.hop = hop;
        pipe.layout = state_.hop_layouts[hop];
        pipe.writer = &writer.lane->party();
        pipe.reader = &reader.lane->party();
        reader.step->connect_input(pipe);
        hand.push_back(&pipe);
        if (!to_every_copy || &reader == &readers.back()) writer.step->connect_output(hop, std::exchange(hand, {}));
      }
    }
  }

  void run_lanes() {
    if (lanes_.empty()) return;
    const ProgressBoard::Listing listing(state_.session.progress(), [&] { return progress(); });
    std::vector<std::jthread> threads;
    try {
      for (std::size_t lane = 1; lane < lanes_.size(); ++lane)
        threads.emplace_back([this, lane] { lanes_[lane].run(); });
    } catch (const std::system_error& error) {
      steps_.front().fail(UserError("cannot start {} threads: {}", lanes_.size(), error.what()));
    }
    lanes_.front().run();
  }

  std::vector<StepProgress> progress() const {
    std::vector<StepProgress> all;
    for (const StepCopy& step : steps_) all.push_back(step.progress());
    return all;
  }

  struct Placed {
    StepCopy* step = nullptr;
    Lane* lane = nullptr;
  };

  RunState state_;
  std::deque<StepCopy> steps_;
  std::vector<std::vector<Placed>> copies_;  ///< By planned step.
  std::deque<Lane> lanes_;
};

}  // namespace

Result run_transformation(Session& session, const TransformationCall& call) {
  try {
    return Run(session, call).execute();
  } catch (const std::exception& error) {
    call.log.about(call.name).error("{}", error.what());
    return {.success = false, .errors = 1, .started = false};
  }
}

std::vector<Problem> check_transformation(const meta::Document& document, const Variables& variables) {
  Session session(Tuning{});
  Variables own(variables);
  try {
    return Run(session, {document, std::string(document.name()), own}).check();
  } catch (const UserError& error) {
    return {{.message = error.what()}};
  }
}

}  // namespace samovar::engine
