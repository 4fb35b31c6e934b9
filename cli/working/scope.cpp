#include "cli/working/scope.h"

#include <algorithm>

#include "meta/text.h"

namespace samovar::cli {
namespace {

bool is_directory(const Json& entry) { return entry.text("kind") == "directory"; }

/// Adds the connections of a directory above, unless a nearer one has the name.
void add_inherited(Client& client, Scope& scope, const meta::Path& above, std::set<std::string>& nearer) {
  try {
    client.list({{"path", above.text()}, {"revision", std::to_string(scope.revision)}}, [&](const Json& page) {
      for (const Json& entry : page.objects("entries")) {
        const Version version = version_of_entry(entry);
        if (is_directory(entry) || !belongs_at_root(version.path.kind()) || is_ignored(version.name)) continue;
        if (nearer.insert(meta::name_key(version.name)).second) scope.files[version.path] = version;
      }
    });
  } catch (const ServerError& error) {
    // What the user may not read is not in scope.
    if (error.code() != "forbidden" && error.code() != "not_found") throw;
  }
}

}  // namespace

Version version_of_entry(const Json& entry) {
  const meta::Path path(entry.text("path"));
  const bool goes_to_root = !is_directory(entry) && belongs_at_root(path.kind());
  return {entry.number("id"), entry.number("version"), entry.number("revision"), path,
          goes_to_root ? std::string(path.name()) : path.text().substr(1)};
}

Scope::Scope(Client& client, Client::Query query) {
  query.erase("secrets");
  query["recursive"] = "true";
  std::set<std::string> nearer;
  client.list(std::move(query), [&](const Json& page) {
    revision = page.number("revision");
    directory = meta::Path(page.object("entry").text("path"));
    if (!is_directory(page.object("entry"))) throw UserError("{} is not a directory", directory.text());
    for (const Json& entry : page.objects("entries")) {
      const Version version = version_of_entry(entry);
      paths.insert(version.path);
      if (std::ranges::any_of(meta::split(version.path.text(), '/'), is_ignored)) continue;
      if (is_directory(entry)) {
        directories.insert(version.name);
        continue;
      }
      files[version.path] = version;
      if (version.path.parent() == directory) nearer.insert(meta::name_key(version.path.name()));
    }
  });
  for (meta::Path above = directory; !above.is_root();) {
    above = above.parent();
    add_inherited(client, *this, above, nearer);
  }
}

void Scope::refuse_clashes() const {
  std::map<std::string, const Version*> named;
  std::string clashes;
  for (const auto& [path, version] : files) {
    if (const auto [first, is_new] = named.try_emplace(meta::name_key(version.name), &version); !is_new) {
      clashes += fmt::format("\n  {} and {} would both be {}", first->second->path.text(), path.text(), version.name);
    }
  }
  if (clashes.empty()) return;
  throw UserError(
      "Kettle looks for connections only at the root of a folder, where their names clash:{}\n"
      "Rename one, or check out a directory further down.",
      clashes);
}

const Version* Scope::find(const meta::Path& path) const {
  const auto found = files.find(path);
  return found != files.end() ? &found->second : nullptr;
}

void fetch(Client& client, const WorkingFolder& folder, const Version& version) {
  if (!version.exists() || folder.has_stored(version)) return;
  Client::Query query{{"path", version.path.text()}, {"revision", std::to_string(version.revision)}};
  if (folder.has_secrets) query["secrets"] = "true";
  folder.store(version, client.content(query).bytes);
}

}  // namespace samovar::cli
