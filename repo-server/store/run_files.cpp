#include "repo-server/store/run_files.h"

#include <algorithm>
#include <set>

#include "meta/error.h"
#include "meta/secret_finder.h"
#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/tags.h"
#include "repo-server/store/upload.h"

namespace samovar::store {
namespace {

using auth::Right;

std::size_t count_placeholders(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(meta::placeholder_prefix, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

std::string line_ends_of(std::string_view text) {
  std::string ends;
  std::ranges::copy_if(text, std::back_inserter(ends), [](char letter) { return letter == '\n'; });
  return ends;
}

std::map<std::string, std::string> variables_of(Connection& sql, const auth::Keyring& keys,
                                                const Environment& environment) {
  std::map<std::string, std::string> variables = read_passwords(sql, keys, environment);
  for (const auto& [name, value] : environment.variables) {
    if (value) variables[name] = *value;
    if (variables.contains(name)) continue;
    throw Refusal(Reason::rejected,
                  "{} in the environment '{}' was sealed under a key that this server does not have; set it again",
                  name, environment.name);
  }
  return variables;
}

/// By the directory's path now, or in the revision that is run.
bool covers(Connection& sql, const Environment& environment, meta::Path path, Revision revision) {
  if (path.is_within(meta::Path(last_version(sql, environment.directory).path))) return true;
  for (; !path.is_root(); path = path.parent()) {
    const std::optional<Version> version = find_version(sql, path, revision);
    if (version && version->artifact == environment.directory) return true;
  }
  return false;
}

}  // namespace

std::unique_ptr<meta::Document> parse_if_runnable(const Snapshot::File& file) {
  try {
    auto document = std::make_unique<meta::Document>(file.bytes, file.version.path);
    return is_runnable(document->kind()) ? std::move(document) : nullptr;
  } catch (const UserError&) {
    return nullptr;
  }
}

std::string in_utf8(const meta::XmlDocument& xml) {
  const meta::Span root = xml.root().outer;
  return line_ends_of(xml.text({0, root.begin})).append(xml.text(root));
}

std::string with_connections(const meta::Document& document, const std::vector<meta::NamedConnection>& connections,
                             const std::map<std::string, std::string>& markup) {
  std::vector<meta::Edit> edits;
  std::string added;
  for (const meta::NamedConnection& connection : connections) {
    const auto found = markup.find(meta::name_key(connection.name));
    if (found == markup.end()) continue;
    for (const meta::Element* copy : connection.copies) {
      edits.push_back({copy->outer, line_ends_of(document.xml().text(copy->outer))});
    }
    (connection.copies.empty() ? added : edits.back().replacement).insert(0, found->second);
  }
  const std::size_t end = document.root().inner.end;
  edits.push_back({{end, end}, added});
  return document.xml().edited(std::move(edits));
}

RunFiles::RunFiles(Repository& repository, const Caller& caller, const meta::NodeTypes& types, const Versions& versions)
    : repository_(repository),
      caller_(caller),
      types_(types),
      documents_(repository, caller, versions.revision),
      connections_(repository, caller, versions.connections) {
  if (versions.environment == 0) return;
  repository.database().read([&](Connection& sql) { environment_ = environment_version(sql, versions.environment); });
}

Snapshot::File RunFiles::read(const meta::Path& path, std::vector<Id>* used) const {
  if (caller_.access.is_on_server() && path.kind() == meta::Kind::connection) {
    throw auth::Forbidden(fmt::format("a run on the server cannot read {} as a file", path.text()));
  }
  Snapshot::File file = documents_.read(path, false);
  std::unique_ptr<meta::Document> document = parse_if_runnable(file);
  const Plan changes = document ? plan(*document, file.version) : Plan{.needs_own_secrets = file.version.secrets != 0};
  if (changes.needs_own_secrets) file = documents_.read(path, true);
  if (changes.replacements.empty()) return file;

  if (changes.needs_own_secrets) document = std::make_unique<meta::Document>(file.bytes, file.version.path);
  if (!document->xml().encoding().empty())
    document = std::make_unique<meta::Document>(in_utf8(document->xml()), file.version.path);
  file.bytes = carry_out(changes, *document, used);
  return file;
}

void RunFiles::check(const meta::Path& path) const {
  std::set<meta::Path> seen{path};
  for (std::vector<meta::Path> waiting{path}; !waiting.empty();) {
    const meta::Path next = std::move(waiting.back());
    waiting.pop_back();
    Snapshot::File file;
    try {
      file = documents_.read(next, false);
    } catch (const Refusal& refusal) {
      if (refusal.reason != Reason::not_found) throw;
      continue;
    }
    const meta::Document document(file.bytes, file.version.path);
    if (plan(document, file.version).needs_own_secrets)
      caller_.access.in(documents_.revision()).require(Right::secrets, next);
    for (const Upload::Call& call : calls_of(document, next, types_)) {
      if (seen.insert(call.callee).second) waiting.push_back(call.callee);
    }
  }
}

RunFiles::Plan RunFiles::plan(const meta::Document& document, const Version& version) const {
  if (caller_.access.is_on_server())
    caller_.access.in(documents_.revision()).require(Right::run, meta::Path(version.path));
  const std::vector<meta::NamedConnection> named = meta::find_connections(document, types_);
  Plan made;
  if (version.bindings != 0 || environment_) {
    repository_.database().read([&](Connection& sql) {
      const Bindings bindings = read_bindings(sql, version.bindings);
      for (const meta::NamedConnection& connection : named) {
        const std::string key = meta::name_key(connection.name);
        // One that nothing names does not stop the run, but must not be there for a variable or a script to name.
        const auto take_out_or_rethrow = [&] {
          if (connection.first_use != nullptr) throw;
          made.replacements[key] = std::nullopt;
        };
        const Binding* binding = find_binding(bindings, connection.name);
        try {
          const auto source = source_of(sql, version, connection.name, binding != nullptr ? binding->connection : 0);
          if (source) made.replacements[key] = source;
        } catch (const Refusal&) {
          take_out_or_rethrow();
        } catch (const auth::Forbidden&) {
          take_out_or_rethrow();
        }
      }
    });
  }
  if (version.secrets == 0) return made;
  std::size_t placeholders = count_placeholders(document.xml().text());
  for (const meta::NamedConnection& connection : named) {
    if (!made.replacements.contains(meta::name_key(connection.name))) continue;
    for (const meta::Element* copy : connection.copies) {
      placeholders -= count_placeholders(document.xml().text(copy->outer));
    }
  }
  made.needs_own_secrets = placeholders > 0;
  return made;
}

std::optional<meta::Path> RunFiles::source_of(Connection& sql, const Version& document, std::string_view name,
                                              Id bound) const {
  const auth::Access access = caller_.access.in(connections_.revision());
  const auto shared_version = [&](Id artifact) { return last_version(sql, artifact, connections_.revision()); };
  const auto about = [&](Id artifact) {
    const meta::Path path(artifact != 0 ? shared_version(artifact).path : "/");
    const bool may_name = artifact != 0 && access.allows(Right::read, path);
    return fmt::format("{} uses {} connection '{}'{}", document.path, artifact != 0 ? "the shared" : "its own", name,
                       may_name ? fmt::format(" ({})", path.text()) : "");
  };
  Id source = bound;
  if (environment_) {
    const Environment::Rule* rule = bound != 0 ? rule_of(sql, bound, "") : rule_of(sql, document.artifact, name);
    if (rule == nullptr) {
      throw Refusal(Reason::rejected, "{}, which the environment '{}' neither overrides nor allows", about(bound),
                    environment_->name);
    }
    if (rule->replacement != 0) source = rule->replacement;
  }
  if (source == 0) return std::nullopt;

  const Version shared = shared_version(source);
  if (shared.is_gone()) throw Refusal(Reason::rejected, "{}, which has been deleted", about(source));
  meta::Path path(shared.path);
  for (const Right right : {Right::secrets, Right::read}) {
    if (access.allows(right, path)) continue;
    throw auth::Forbidden(fmt::format("{}, on which {} lacks the right '{}'", about(source), caller_.access.user(),
                                      auth::name_of(access.needed_for(right))));
  }
  return path;
}

const Environment::Rule* RunFiles::rule_of(Connection& sql, Id artifact, std::string_view own_name) const {
  if (const Environment::Rule* rule = environment_->rule_for(artifact, own_name)) return rule;
  if (const Environment::Rule* rule = environment_->rule_for(artifact)) return rule;
  for (meta::Path path(last_version(sql, artifact, connections_.revision()).path); !path.is_root();) {
    path = path.parent();
    const std::optional<Version> directory = find_version(sql, path, connections_.revision());
    if (!directory || !directory->is_directory()) continue;
    if (const Environment::Rule* rule = environment_->rule_for(directory->artifact)) return rule;
  }
  return nullptr;
}

std::string RunFiles::carry_out(const Plan& changes, const meta::Document& document, std::vector<Id>* used) const {
  const std::vector<meta::NamedConnection> connections = meta::find_connections(document, types_);
  std::map<std::string, std::string> markup;
  for (const meta::NamedConnection& connection : connections) {
    const auto found = changes.replacements.find(meta::name_key(connection.name));
    if (found == changes.replacements.end()) continue;
    std::string& written = markup[found->first];
    if (!found->second) continue;
    const Snapshot::File file = connections_.read(*found->second, true);
    if (used != nullptr) used->push_back(file.version.id);
    written = meta::connection_markup(meta::XmlDocument(file.bytes, found->second->text()).root(), connection.name);
  }
  return with_connections(document, connections, markup);
}

RunStart start_run(Repository& repository, const Caller& caller, const meta::NodeTypes& types,
                   const RunRequest& request) {
  std::optional<Environment> environment;
  if (!request.environment.empty()) {
    repository.database().read([&](Connection& sql) { environment = environment_named(sql, request.environment); });
  }
  RunStart start{.versions = {caller.head, caller.head, environment ? environment->id : 0}};
  const std::string wanted = request.revision.empty() && environment ? environment->tag : request.revision;
  Revision& revision = start.versions.revision;
  if (!wanted.empty()) revision = resolve_revision(repository, caller, request.path, wanted);
  if (!meta::parse_integer<Revision>(wanted)) start.tag = wanted;
  require_revision(revision, caller.head);

  if (environment) {
    start.environment = environment->name;
    start.environment_number = environment->number;
  }
  if (environment && !request.only_looks) {
    caller.access.in(revision).require(Right::read, request.path);
    repository.database().read([&](Connection& sql) {
      if (!covers(sql, *environment, request.path, revision)) {
        throw Refusal(Reason::rejected, "{} is outside the directory of the environment '{}'", request.path.text(),
                      environment->name);
      }
      if (environment->secrets != 0) require_right(sql, caller.access, Right::secrets, *environment);
      start.variables = variables_of(sql, repository.keys(), *environment);
    });
  }
  if (request.only_looks) return start;

  if (request.path.is_runnable() && !request.is_edited)
    RunFiles(repository, caller, types, start.versions).check(request.path);
  if (environment && !request.is_trial) {
    const std::string detail = fmt::format("{}, version {}{}", environment->name, environment->number,
                                           environment->secrets != 0 ? ", with its passwords" : "");
    repository.database().write([&](Connection& sql) {
      audit(sql, caller, {"environment.use", request.path.text(), detail, revision});
    });
  }
  return start;
}

}  // namespace samovar::store
