#include "engine/runtime/scope.h"

#include "meta/error.h"

namespace samovar::engine {

Scope::Scope(const Definition& definition, Inputs inputs, const Variables& inherited, Scope* caller)
    : definition_(definition), inputs_(std::move(inputs)), variables_(inherited), caller_(caller) {
  constexpr int max_depth = 100;
  int depth = 0;
  for (const Scope* scope = caller; scope != nullptr; scope = scope->caller_) ++depth;
  if (depth > max_depth) {
    throw UserError("calls are nested more than {} deep; does '{}' call itself?", max_depth, definition.name());
  }

  const Location& location = definition.location;
  const std::string directory = location.parent().url();
  const std::string own = definition.document.kind() == meta::Kind::job ? "Internal.Job." : "Internal.Transformation.";
  variables_.set(own + "Name", definition.name());
  variables_.set(own + "Filename.Name", location.path.substr(location.path.rfind('/') + 1));
  variables_.set(own + "Filename.Directory", directory);
  variables_.set(own + "Repository.Directory", directory);
  variables_.set("Internal.Entry.Current.Directory", directory);

  for (const meta::Parameter& parameter : definition.document.parameters()) {
    const auto given = inputs_.parameters.find(parameter.name);
    const bool is_given = given != inputs_.parameters.end() && !given->second.empty();
    const std::string_view value = is_given ? given->second : parameter.default_value;
    // `${HOST}` as the value of HOST means the inherited one.
    const bool names_itself = value.find(fmt::format("${{{}}}", parameter.name)) != std::string_view::npos;
    variables_.set(parameter.name, names_itself ? variables_.expand(value) : value);
  }
}

void Scope::assign(std::string_view name, std::optional<std::string_view> value, Reach reach) {
  // Only jobs count: a transformation on the way, such as the caller of a mapping, is passed through.
  std::vector<Scope*> chain{this};
  for (int jobs_left = static_cast<int>(reach); reach == Reach::all || jobs_left > 0;) {
    Scope* next = chain.back()->caller_;
    if (next == nullptr && reach == Reach::all) break;
    if (next == nullptr) {
      throw UserError("cannot set {} in the job that calls '{}': there is none", name,
                      chain.back()->definition_.name());
    }
    chain.push_back(next);
    if (next->definition_.document.kind() == meta::Kind::job) --jobs_left;
  }
  for (Scope* scope : chain) value ? scope->variables_.set(name, *value) : scope->variables_.remove(name);
}

}  // namespace samovar::engine
