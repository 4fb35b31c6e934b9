#include "engine/runtime/definition.h"

#include <filesystem>

#include "engine/files/whole_file.h"
#include "engine/runtime/release_catalog.h"
#include "meta/error.h"

namespace samovar::engine {

Definition::Definition(std::string_view bytes, Location found_at)
    : location(std::move(found_at)), document(bytes, location.shown()) {}

std::string Definition::name() const {
  if (!location.in_repository && !document.name().empty()) return std::string(document.name());
  return std::filesystem::path(location.path).stem();
}

std::unique_ptr<const Definition> load_definition(const Location& location, const meta::Catalog* repository) {
  if (!location.in_repository) {
    const std::optional<std::string> bytes = read_whole_file(location.path);
    if (!bytes) return nullptr;
    auto definition = std::make_unique<Definition>(*bytes, location);
    if (const auto* server = dynamic_cast<const ReleaseCatalog*>(repository)) server->admit(definition->document);
    return definition;
  }
  if (repository == nullptr) throw UserError("{} is in a repository, and this run has none", location.shown());
  const auto artifact = repository->read(meta::Path(location.path));
  return artifact ? std::make_unique<Definition>(artifact->bytes, Location::of(artifact->path)) : nullptr;
}

std::unique_ptr<const Definition> load_callee(const meta::Callee& callee, const Variables& variables,
                                              const meta::Catalog* repository) {
  const std::string_view kind = meta::name_of(callee.kind);
  const std::string target = callee.target([&](std::string_view text) { return variables.expand(text); });
  if (target.empty()) throw UserError("no {} is named", kind);

  const bool by_file = callee.by() == meta::Callee::By::file;
  const bool has_scheme = target.find(':') < target.find('/');
  std::vector<Location> places;
  if (repository != nullptr && !has_scheme && (!by_file || target.starts_with('/'))) {
    places.push_back(Location::of(meta::Path(target)));
  }
  // The path map is for the repository's data files: what is called in the repository stays there.
  const auto locate = [&](const std::string& name) {
    return name.starts_with("repo:") ? Location::parse(name) : Location::parse(name, variables);
  };
  if (by_file || places.empty()) places.push_back(locate(target));
  // A file need not have the usual ending.
  if (by_file && variables.expand(callee.file) != target) places.push_back(locate(variables.expand(callee.file)));

  for (const Location& place : places) {
    if (std::error_code ignored; !place.in_repository && std::filesystem::is_directory(place.path, ignored)) continue;
    if (auto definition = load_definition(place, repository)) {
      definition->document.require_kind(callee.kind);
      return definition;
    }
  }
  const bool wants_repository = repository == nullptr && !by_file && !has_scheme;
  throw UserError("the {} {} does not exist{}", kind, places.front().shown(),
                  wants_repository ? "; it is named by its place in a repository, and this run has none" : "");
}

void declare_callee(meta::Form& form, meta::Callee& callee, const CalleeTags& tags) {
  using meta::Role;
  form.text(callee.method, {"specification_method", "Named by", Role::callee_method});
  form.text(callee.file, {"filename", "File", Role::callee_file});
  form.text(callee.name, {tags.name, "Name in the repository", Role::callee_name});
  form.text(callee.directory, {tags.directory, "Directory in the repository", Role::callee_directory});
  form.text(callee.id, {tags.id, "Id in the repository", Role::callee_id});
}

}  // namespace samovar::engine
