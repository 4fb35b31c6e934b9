#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "cli/kettle/repositories.h"
#include "embedding/document_state.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/catalogs/markup.h"
#include "engine/runtime/missing_types.h"
#include "engine/runtime/release_catalog.h"
#include "meta/text.h"

namespace samovar {
namespace {

using engine::Markup;
using Shape = meta::Setting::Shape;

std::unique_ptr<const engine::Definition> runnable(std::unique_ptr<const engine::Definition> definition,
                                                   std::string_view wanted) {
  if (!definition) throw UserError("{} does not exist", wanted);
  if (definition->document.kind() != meta::Kind::job) definition->document.require_kind(meta::Kind::transformation);
  return definition;
}

std::map<std::string, std::string> starting_with(const std::string& properties_file) {
  const engine::Variables::Map all = at_the_border([&] { return engine::startup_variables(properties_file).all(); });
  return {all.begin(), all.end()};
}

/// The setting at `path`, or the tree that it is in.
const meta::Setting* find_setting(const std::vector<meta::Setting>& declared, const std::string& path) {
  const auto found = std::ranges::find_if(declared, [&](const meta::Setting& setting) {
    const bool is_inside = setting.shape == Shape::tree && path.starts_with(std::string(setting.about.path) + "/");
    return is_inside || meta::equal_ignoring_ascii_case(setting.about.path, path);
  });
  return found != declared.end() ? &*found : nullptr;
}

void write(const Builder::Settings& settings, Markup& element) {
  for (const auto& [path, value] : settings) {
    const auto fits_a_tag = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || std::string_view("_-./").find(static_cast<char>(letter)) != std::string::npos;
    };
    if (!std::ranges::all_of(path, fits_a_tag)) throw Error(fmt::format("{:?} is no path of tags", path));
    element.at(path).text = value;
  }
}

}  // namespace

Document Document::from_file(const std::string& path) {
  return at_the_border([&] {
    return Document(std::make_shared<State>(
        State{runnable(engine::load_definition(engine::Location::parse(path), nullptr), path)}));
  });
}

Document Document::from_text(const std::string& xml, const std::string& path) {
  return at_the_border([&] {
    return Document(std::make_shared<State>(
        State{runnable(std::make_unique<engine::Definition>(xml, engine::Location::parse(path)), path)}));
  });
}

std::string Document::name() const { return state_->definition->name(); }

bool Document::is_job() const { return state_->definition->document.kind() == meta::Kind::job; }

std::map<std::string, std::string> Document::parameters() const {
  std::map<std::string, std::string> defaults;
  for (const meta::Parameter& parameter : state_->definition->document.parameters())
    defaults[std::string(parameter.name)] = parameter.default_value;
  return defaults;
}

Engine::Engine() : variables(starting_with(engine::kettle_folder() + "/kettle.properties")) {}

Engine::Engine(const std::string& properties_file) : variables(starting_with(properties_file)) {
  if (std::error_code ignored; !std::filesystem::exists(properties_file, ignored))
    throw Error(properties_file + " does not exist");
}

Document Engine::transformation(const Repository& repository, const std::string& directory,
                                const std::string& name) const {
  return load(repository, directory, name, false);
}

Document Engine::job(const Repository& repository, const std::string& directory, const std::string& name) const {
  return load(repository, directory, name, true);
}

Document Engine::load(const Repository& repository, const std::string& directory, const std::string& name,
                      bool job) const {
  return at_the_border([&] {
    if (name.empty() || repository.name.empty()) throw UserError("the repository and the document each need a name");
    const meta::Callee wanted{
        .kind = job ? meta::Kind::job : meta::Kind::transformation, .name = name, .directory = directory};
    const meta::Path path(wanted.written());
    const engine::Variables known = variables_of(*this);
    const cli::RepositoryChoice choice(known, repository.name, repository.user, repository.password,
                                       repository.environment, repository.revision);
    std::unique_ptr<meta::Catalog> catalog = choice.open(path, false);
    if (!catalog) throw UserError("no repository is called '{}'", repository.name);
    if (choice.needs_server() && dynamic_cast<const engine::ReleaseCatalog*>(catalog.get()) == nullptr)
      throw UserError("an environment or a revision needs a Samovar server, and '{}' is none", repository.name);
    auto definition = runnable(engine::load_definition(engine::Location::of(path), catalog.get()), path.text());
    definition->document.require_kind(wanted.kind);
    return Document(std::make_shared<Document::State>(Document::State{std::move(definition), std::move(catalog)}));
  });
}

struct Builder::State {
  Markup root{"transformation"};
  std::set<std::string> step_keys;
  Markup* last_step = nullptr;
  std::string last_type;
  std::vector<meta::Setting> declared;  ///< By the last step's type.

  void require_declared(const std::vector<meta::Setting>& among, const Settings& settings) const {
    for (const auto& [path, value] : settings) {
      if (find_setting(among, path) == nullptr)
        throw Error(fmt::format("the step type {} has no setting '{}'", last_type, path));
    }
  }
};

Builder::Builder(const std::string& name) : state_(std::make_unique<State>()) { state_->root.add("info/name", name); }
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

Builder& Builder::parameter(const std::string& name, const std::string& default_value) {
  write({{"name", name}, {"default_value", default_value}}, state_->root.add("info/parameters/parameter"));
  return *this;
}

Builder& Builder::connection(const std::string& name, const Settings& settings) {
  Markup element{"connection"};
  element.add("name", name);
  write(settings, element);
  state_->root.children.push_back(std::move(element));
  return *this;
}

Builder& Builder::step(const std::string& name, const std::string& type, const Settings& settings) {
  at_the_border([&] {
    const meta::NodeType* known = engine::Registry::instance().find(meta::Kind::transformation, type);
    if (known == nullptr) throw UserError("{}", engine::missing_type_message(meta::Kind::transformation, type));
    if (state_->step_keys.contains(meta::name_key(name))) throw UserError("there is a step '{}' already", name);
    state_->last_step = nullptr;
    state_->last_type = type;
    state_->declared = known->settings();
  });
  state_->declared.insert(state_->declared.end(), {{{"copies"}}, {{"distribute"}}, {{"description"}}});
  state_->require_declared(state_->declared, settings);
  Markup element{"step"};
  write({{"name", name},
         {"type", type},
         {"GUI/xloc", std::to_string(80 + 160 * state_->step_keys.size())},
         {"GUI/yloc", "80"},
         {"GUI/draw", "Y"}},
        element);
  write(settings, element);
  state_->last_step = &state_->root.children.emplace_back(std::move(element));
  state_->step_keys.insert(meta::name_key(name));
  return *this;
}

Builder& Builder::item(const std::string& list, const Settings& settings) {
  if (state_->last_step == nullptr) throw Error("an item needs a step before it");
  const meta::Setting* declared = find_setting(state_->declared, list);
  if (declared == nullptr || (declared->shape != Shape::list && declared->shape != Shape::tree))
    throw Error(fmt::format("the step type {} has no list '{}'", state_->last_type, list));
  if (declared->shape == Shape::list) state_->require_declared(declared->items, settings);
  Markup item{std::string(Markup::last_tag(list))};
  // A list inside the item has one value for each time that it is named.
  for (const auto& setting : settings) {
    const meta::Setting* inner = find_setting(declared->items, setting.first);
    if (inner != nullptr && inner->shape == Shape::list) {
      item.add(setting.first, setting.second);
    } else {
      write({setting}, item);
    }
  }
  state_->last_step->above(list).children.push_back(std::move(item));
  return *this;
}

Builder& Builder::hop(const std::string& from, const std::string& to) {
  write({{"from", from}, {"to", to}, {"enabled", "Y"}}, state_->root.add("order/hop"));
  return *this;
}

Builder& Builder::error_hop(const std::string& from, const std::string& to, const std::string& description_field) {
  write(
      {{"source_step", from}, {"target_step", to}, {"is_enabled", "Y"}, {"descriptions_valuename", description_field}},
      state_->root.add("step_error_handling/error"));
  return hop(from, to);
}

std::string Builder::xml() const {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  state_->root.write(text);
  return text;
}

}  // namespace samovar
