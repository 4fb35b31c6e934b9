#include "engine/runtime/hop_rules.h"
#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

/// Reads one step after another, each to its end.
class InTurn : public StreamStep {
 public:
  InTurn(const std::vector<std::string>& steps, bool compare_names, StepContext& context) {
    if (steps.empty()) throw UserError("no steps are chosen to read from");
    context.output() = context.input(context.info(steps.front()));
    for (const std::string& step : steps) {
      Turn& turn = turns_.emplace_back(Turn{context.info(step)});
      if (const auto difference = layout_difference(context.output(), context.input(turn.input), compare_names)) {
        turn.misfit = fmt::format("the rows of '{}' cannot follow those of '{}': {}", step, steps.front(), *difference);
      }
    }
  }

  void run(Streams& streams) override {
    for (const Turn& turn : turns_) {
      while (auto batch = streams.read(turn.input)) {
        if (!turn.misfit.empty()) throw UserError("{}", turn.misfit);
        streams.write(std::move(*batch));
      }
    }
  }

 private:
  struct Turn {
    Input input;
    std::string misfit;
  };

  std::vector<Turn> turns_;
};

struct Settings {
  std::string head;
  std::string tail;

  void declare(meta::Form& form) {
    form.text(head, {"head_name", "First step", meta::Role::info_step});
    form.text(tail, {"tail_name", "Second step", meta::Role::info_step});
  }
};

class Append final : public InTurn {
 public:
  Append(const Settings& settings, StepContext& context) : InTurn({settings.head, settings.tail}, true, context) {}
};

struct Priorities {
  struct Item {
    std::string step;

    void declare(meta::Form& form) { form.text(step, {"name", "Step", meta::Role::info_step}); }
  };
  std::vector<Item> items;

  void declare(meta::Form& form) { form.list(items, {"steps/step", "Steps, in order", meta::Code{"step_"}}); }

  std::vector<std::string> steps() const {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const Item& item : items) names.push_back(item.step);
    return names;
  }
};

class PrioritizeStreams final : public InTurn {
 public:
  PrioritizeStreams(const Priorities& settings, StepContext& context) : InTurn(settings.steps(), false, context) {}
};

const StepRegistration<Append, Settings> registration({
    .id = "Append",
    .label = "Append streams",
    .category = "Flow",
    .summary = "Passes on all the rows of one step, and then all of another with the same fields.",
});

const StepRegistration<PrioritizeStreams, Priorities> prioritize_streams({
    .id = "PrioritizeStreams",
    .label = "Prioritize streams",
    .category = "Flow",
    .summary = "Passes on all the rows of each listed step in turn. Their fields must agree in type.",
});

}  // namespace
}  // namespace samovar::engine
