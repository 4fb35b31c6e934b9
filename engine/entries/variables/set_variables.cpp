#include "engine/files/whole_file.h"
#include "engine/jobs/entry.h"
#include "meta/properties.h"

namespace samovar::engine {
namespace {

constexpr auto reach_choices = std::to_array<meta::Choice<Scope::Reach>>({
    {"JVM", Scope::Reach::all},
    {"ROOT_JOB", Scope::Reach::all},
    {"PARENT_JOB", Scope::Reach::caller},
    {"CURRENT_JOB", Scope::Reach::own},
});

struct Settings {
  struct Assignment {
    void declare(meta::Form& form) {
      form.text(name, {"variable_name", "Variable"});
      form.text(value, {"variable_value", "Value"});
      form.choice(reach, {"variable_type", "Valid in"}, reach_choices);
    }

    std::string name;
    std::string value;
    Scope::Reach reach = Scope::Reach::all;
  };

  void declare(meta::Form& form) {
    form.flag(expands, {"replacevars", "Replace variables in names and values"});
    form.text(file, {"filename", "Properties file", meta::Role::file_read});
    form.choice(file_reach, {"file_variable_type", "The file's variables are valid in"}, reach_choices);
    form.list(assignments, {"fields/field", "Variables"});
  }

  bool expands = false;
  std::string file;
  Scope::Reach file_reach = Scope::Reach::all;
  std::vector<Assignment> assignments;
};

bool run(const Settings& settings, EntryContext& context) {
  const auto expanded = [&](const std::string& text) { return settings.expands ? context.expand(text) : text; };
  if (const std::string file = context.expand(settings.file); !file.empty()) {
    const Location location = Location::parse(file, context.variables());
    const std::optional<std::string> bytes = read_whole_file(location, context.session.repository());
    if (!bytes) throw UserError("the properties file {} does not exist", location.shown());
    for (const meta::Property& property : meta::parse_properties(*bytes, location.shown())) {
      context.job.assign(expanded(property.key), expanded(property.value), settings.file_reach);
    }
  }
  for (const auto& [name, value, reach] : settings.assignments) {
    context.job.assign(expanded(name), value.empty() ? std::nullopt : std::optional(expanded(value)), reach);
  }
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "SET_VARIABLES",
    .label = "Set variables",
    .category = "Variables",
    .summary = "Sets variables from a properties file, then from a list, where an empty value removes one.",
});

}  // namespace
}  // namespace samovar::engine
