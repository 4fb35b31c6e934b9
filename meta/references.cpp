#include "meta/references.h"

#include <algorithm>
#include <map>

#include "meta/error.h"
#include "meta/text.h"
#include "meta/variable_syntax.h"

namespace samovar::meta {
namespace {

/// The settings of the types in one document, each described once.
class Declarations {
 public:
  const std::vector<Setting>& of(const NodeType& type) {
    const auto [place, added] = settings_.try_emplace(&type);
    if (added) place->second = type.settings();
    return place->second;
  }

 private:
  std::map<const NodeType*, std::vector<Setting>> settings_;
};

const Element* first_of(const Element& node, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (const Element* element = node.find(path)) return element;
  }
  return nullptr;
}

std::string text_of(const Element* element) { return element != nullptr ? element->text : std::string(); }

Call call_of(const Node& node, Kind kind, const Call::Elements& at) {
  return {
      &node, {kind, text_of(at.method), text_of(at.file), text_of(at.name), text_of(at.directory), text_of(at.id)}, at};
}

Call declared_call(const Node& node, Kind kind, const std::vector<Setting>& settings) {
  const auto first = [&](Role role) {
    const std::vector<const Element*> found = find_by_role(settings, *node.element, role);
    return found.empty() ? nullptr : found.front();
  };
  return call_of(node, kind,
                 {first(Role::callee_method), first(Role::callee_file), first(Role::callee_name),
                  first(Role::callee_directory), first(Role::callee_id)});
}

std::optional<Call> conventional_call(const Node& node) {
  const Element& element = *node.element;
  const Call::Elements at{element.find("specification_method"), element.find("filename"),
                          first_of(element, {"transname", "trans_name", "jobname", "job_name"}),
                          first_of(element, {"directory", "directory_path"}),
                          first_of(element, {"trans_object_id", "job_object_id"})};
  // Files from before Kettle 4 state no method.
  if (at.method == nullptr && (at.file == nullptr || at.name == nullptr)) return std::nullopt;
  const bool calls_job = first_of(element, {"jobname", "job_name", "job_object_id"}) != nullptr;
  return call_of(node, calls_job ? Kind::job : Kind::transformation, at);
}

std::vector<const Element*> conventional_elements(const Element& node, Role role) {
  const Element* found = nullptr;
  if (role == Role::connection) found = node.find("connection");
  if (role == Role::table && node.find("connection") != nullptr) {
    found = first_of(node, {"table", "tablename", "lookup/table"});
  }
  return found != nullptr ? std::vector{found} : std::vector<const Element*>{};
}

/// Replaces the variables that stand for the directory of the caller itself.
std::string with_own_directory(std::string_view text, const Path& caller) {
  const std::string_view own = caller.kind() == Kind::job ? "Job" : "Transformation";
  const std::string directory = caller.parent().text();
  std::string replaced(text);
  for (const std::string& name :
       {std::string("Internal.Entry.Current.Directory"), fmt::format("Internal.{}.Filename.Directory", own),
        fmt::format("Internal.{}.Repository.Directory", own)}) {
    for (const std::string& use : {"${" + name + "}", "%%" + name + "%%"}) {
      for (std::size_t at = 0; (at = replaced.find(use, at)) != std::string::npos; at += directory.size()) {
        replaced.replace(at, use.size(), directory);
      }
    }
  }
  return replaced;
}

}  // namespace

Callee::By Callee::by() const {
  const bool id_is_path = id.starts_with('/');
  if (method == "rep_ref" && id_is_path) return By::id;
  if ((method == "rep_name" || method == "rep_ref") && !name.empty()) return By::name;
  if (!file.empty()) return By::file;
  if (!name.empty()) return By::name;
  return id_is_path ? By::id : By::nothing;
}

std::string Callee::target(const std::function<std::string(std::string_view)>& expand) const {
  std::string text;
  switch (by()) {
    case By::nothing: return text;
    case By::file: text = expand(file); break;
    case By::id: text = id; break;
    case By::name:
      text = expand(name);
      // A variable may hold the whole path.
      if (!text.starts_with('/') && text.find("://") == std::string::npos) {
        const std::string folder = expand(directory);
        text = folder + (folder.ends_with('/') ? "" : "/") + text;
      }
      break;
  }
  const std::string_view ending = extension_of(kind);
  const std::string_view tail = std::string_view(text).substr(text.size() - std::min(text.size(), ending.size()));
  return text.empty() || equal_ignoring_ascii_case(tail, ending) ? text : text.append(ending);
}

std::string Callee::written() const {
  if (by() == By::file) return file;
  return target([](std::string_view text) { return std::string(text); });
}

Resolution resolve(const Callee& callee, const Path& caller) {
  using Outcome = Resolution::Outcome;
  const std::string target = callee.target([&](std::string_view text) { return with_own_directory(text, caller); });
  if (target.empty()) return {Outcome::unnamed};
  if (has_variable(target)) return {Outcome::variable};
  const bool has_scheme_or_drive = target.find(':') < target.find_first_of("/\\");
  if (has_scheme_or_drive || (callee.by() == Callee::By::file && !target.starts_with('/'))) return {Outcome::outside};
  try {
    return {Outcome::in_repository, Path(target)};
  } catch (const UserError&) {
    return {Outcome::outside};
  }
}

std::vector<Call> find_calls(const Document& document, const NodeTypes& types) {
  Declarations declarations;
  std::vector<Call> calls;
  for (const Node& node : document.nodes()) {
    if (const NodeType* type = types.find(document.kind(), node.type)) {
      if (type->calls) calls.push_back(declared_call(node, *type->calls, declarations.of(*type)));
    } else if (std::optional<Call> call = conventional_call(node)) {
      calls.push_back(std::move(*call));
    }
  }
  return calls;
}

std::vector<Reference> find_references(const Document& document, const NodeTypes& types) {
  Declarations declarations;
  std::vector<Reference> references;
  for (const Node& node : document.nodes()) {
    const NodeType* type = types.find(document.kind(), node.type);
    std::string_view connection;
    for (const Role role : {Role::connection, Role::table, Role::file_read, Role::file_written}) {
      for (const Element* element : type != nullptr ? find_by_role(declarations.of(*type), *node.element, role)
                                                    : conventional_elements(*node.element, role)) {
        if (trimmed(element->text).empty()) continue;
        if (role == Role::connection && connection.empty()) connection = element->text;
        references.push_back({&node, role, element, role == Role::table ? connection : std::string_view()});
      }
    }
  }
  return references;
}

}  // namespace samovar::meta
