#include "engine/runtime/progress.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/step.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Measured {
  std::string name;
  int copy = 0;
  bool required = false;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Step"});
    form.integer(copy, {"copyNr", "Copy"});
    form.flag(required, {"stepRequired", "Required", meta::Code{"step_required"}});
  }
};

constexpr auto field_tags = std::to_array<meta::About>({
    {"stepnamefield", "Field for the step's name", meta::Role::new_field},
    {"stepidfield", "Field for its type", meta::Role::new_field},
    {"steplinesinputfield", "Field for lines input", meta::Role::new_field},
    {"steplinesoutputfield", "Field for lines output", meta::Role::new_field},
    {"steplinesreadfield", "Field for lines read", meta::Role::new_field},
    {"steplinesupdatedfield", "Field for lines updated", meta::Role::new_field},
    {"steplineswrittentfield", "Field for lines written", meta::Role::new_field},
    {"steplineserrorsfield", "Field for errors", meta::Role::new_field},
    {"stepsecondsfield", "Field for the milliseconds that it ran", meta::Role::new_field},
});
constexpr std::size_t text_fields = 2;

struct Settings {
  std::vector<Measured> steps;
  std::array<std::string, field_tags.size()> fields;

  void declare(meta::Form& form) {
    form.list(steps, {"steps/step", "Steps", meta::Code{"step_"}});
    for (std::size_t index = 0; index < fields.size(); ++index) form.text(fields[index], field_tags[index]);
  }
};

class StepsMetrics final : public StreamStep {
 public:
  StepsMetrics(const Settings& settings, StepContext& context) : settings_(settings) {
    if (settings.steps.empty()) throw UserError("no step is given");
    for (const Measured& step : settings.steps) {
      try {
        watched_.push_back({context.watch(step.name, step.copy), step.name, type_of(step.name, context)});
      } catch (const UserError&) {
        if (step.required) throw;
      }
    }
    context.output() = {};
    for (std::size_t index = 0; index < settings.fields.size(); ++index) {
      const std::string name = context.expand(settings.fields[index]);
      const bool is_text = index < text_fields;
      if (!settings.fields[index].empty()) {
        context.output().add(
            context.value_options().new_field(name, is_text ? Type::string : Type::integer, is_text ? -1 : 10));
      }
    }
  }

  void run(Streams& streams) override {
    for (const auto& [step, name, type] : watched_) {
      const StepProgress progress = streams.wait_for(step);
      const Counters& count = progress.counters;
      const std::array texts{name, type};
      const std::array numbers{count.input,   count.output, count.read,           count.updated,
                               count.written, count.errors, progress.milliseconds};
      std::size_t column = 0;
      for (std::size_t index = 0; index < settings_.fields.size(); ++index) {
        if (settings_.fields[index].empty()) continue;
        Column& values = streams.row()[column++];
        index < text_fields ? values.push(values.keep(texts[index])) : values.push(numbers[index - text_fields]);
      }
      streams.end_row();
    }
  }

 private:
  struct Subject {
    Watched step;
    std::string_view name;
    std::string_view type;
  };

  static std::string_view type_of(std::string_view name, const StepContext& context) {
    for (const meta::Node& node : context.scope().definition().document.nodes()) {
      if (meta::name_key(node.name) == meta::name_key(name)) return node.type;
    }
    return {};
  }

  const Settings& settings_;
  std::vector<Subject> watched_;
};

const StepRegistration<StepsMetrics, Settings> registration({
    .id = "StepsMetrics",
    .label = "Output steps metrics",
    .category = "Statistics",
    .summary = "Gives the counters of other steps once they have finished.",
});

}  // namespace
}  // namespace samovar::engine
