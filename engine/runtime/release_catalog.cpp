#include "engine/runtime/release_catalog.h"

#include "engine/runtime/registry.h"
#include "meta/connections.h"
#include "meta/error.h"

namespace samovar::engine {

std::string ReleaseCatalog::described() const {
  const Release& run = release();
  std::string text = fmt::format("revision {}", run.revision);
  if (!run.tag.empty()) text += fmt::format(" (tag {})", run.tag);
  if (!run.environment.empty()) {
    text += fmt::format(" in the environment {} (version {})", run.environment, run.environment_version);
  }
  if (run.connections != run.revision) text += fmt::format(", with the connections of revision {}", run.connections);
  return text;
}

void ReleaseCatalog::admit(const meta::Document& document) const {
  if (release().environment.empty()) return;
  const std::vector<meta::NamedConnection> connections = meta::find_connections(document, Registry::instance());
  if (connections.empty()) return;
  throw UserError("{} is outside the repository, so the environment '{}' cannot allow its connection '{}'; import it",
                  document.source(), release().environment, connections.front().name);
}

std::optional<meta::Catalog::Artifact> read_as_data(const meta::Catalog& catalog, const meta::Path& path) {
  const auto* server = dynamic_cast<const ReleaseCatalog*>(&catalog);
  return server != nullptr ? server->read_as_data(path) : catalog.read(path);
}

}  // namespace samovar::engine
