#include "cli/client/server_catalog.h"

#include <mutex>

#include "cli/client/client.h"

namespace samovar::cli {
namespace {

constexpr std::size_t max_cached_bytes = std::size_t{64} << 20;

/// One revision never changes, so what a loop calls again and again is fetched once.
class ServerCatalog : public engine::ReleaseCatalog {
 public:
  ServerCatalog(const Access& access, const ReleaseChoice& choice) : client_(access) {
    const Json start = client_.get("/run/start", {{"path", choice.path.text()},
                                                  {"revision", choice.revision},
                                                  {"environment", access.environment},
                                                  {"look", choice.only_looks ? "true" : "false"}});
    release_ = {start.number("revision"), start.text("tag"), start.number("connections"), start.text("environment"),
                start.number("environment_version")};
    for (const Json& variable : start.objects("variables"))
      release_.variables[variable.text("name")] = variable.text("value");
    for (const char* name : {"revision", "connections", "environment_id"})
      versions_[name] = std::to_string(start.number(name));
  }

  const Release& release() const override { return release_; }

  std::optional<std::vector<Entry>> list(const meta::Path& directory) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<Entry> entries;
    bool is_directory = false;
    unless_missing([&] {
      client_.list({{"path", directory.text()}, {"revision", versions_.at("revision")}}, [&](const Json& page) {
        is_directory = page.object("entry").text("kind") == "directory";
        for (const Json& entry : page.objects("entries")) {
          entries.push_back({meta::Path(entry.text("path")), entry.text("kind") == "directory"});
        }
      });
    });
    return is_directory ? std::optional(std::move(entries)) : std::nullopt;
  }

  std::optional<Artifact> read(const meta::Path& path) const override {
    const std::scoped_lock lock(mutex_);
    if (const auto known = cache_.find(path.key()); known != cache_.end()) return known->second;
    std::optional<Artifact> artifact;
    Client::Query query = versions_;
    query["path"] = path.text();
    unless_missing([&] { artifact = client_.content(query, "/run/content"); });
    cached_bytes_ += meta::max_path_bytes + (artifact ? artifact->bytes.size() : 0);
    if (cached_bytes_ > max_cached_bytes) {
      cache_.clear();
      cached_bytes_ = 0;
    }
    return cache_[path.key()] = std::move(artifact);
  }

 private:
  static void unless_missing(const std::function<void()>& request) {
    try {
      request();
    } catch (const ServerError& error) {
      if (error.code() != "not_found") throw;
    }
  }

  mutable std::mutex mutex_;
  mutable Client client_;
  Release release_;
  Client::Query versions_;
  mutable std::map<std::string, std::optional<Artifact>> cache_;
  mutable std::size_t cached_bytes_ = 0;
};

}  // namespace
}  // namespace samovar::cli

samovar::engine::ReleaseCatalog* samovar_open_server_catalog(const samovar::cli::Access& access,
                                                             const samovar::cli::ReleaseChoice& choice) {
  return new samovar::cli::ServerCatalog(access, choice);
}
