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
    release_ = release_of(start);
    for (const char* name : {"revision", "connections", "environment_id"})
      versions_[name] = std::to_string(start.number(name));
  }

  /// The server knows a worker's versions by its token.
  ServerCatalog(const Access& access, Release release, std::chrono::seconds patience, bool for_plan)
      : client_(access),
        release_(std::move(release)),
        entries_("/worker/entries"),
        content_("/worker/content"),
        patience_(patience),
        is_worker_(true) {
    if (for_plan) versions_["plan"] = "true";
  }

  const Release& release() const override { return release_; }

  std::optional<std::vector<Entry>> list(const meta::Path& directory) const override {
    const std::scoped_lock lock(mutex_);
    std::vector<Entry> entries;
    bool is_directory = false;
    unless_missing([&] {
      entries.clear();
      const auto add = [&](const Json& page) {
        is_directory = page.object("entry").text("kind") == "directory";
        for (const Json& entry : page.objects("entries")) {
          entries.push_back({meta::Path(entry.text("path")), entry.text("kind") == "directory"});
        }
      };
      client_.list({{"path", directory.text()}, {"revision", std::to_string(release_.revision)}}, add, entries_);
    });
    return is_directory ? std::optional(std::move(entries)) : std::nullopt;
  }

  std::optional<Artifact> read(const meta::Path& path) const override { return fetch(path, false); }

  std::optional<Artifact> read_as_data(const meta::Path& path) const override { return fetch(path, is_worker_); }

 private:
  std::optional<Artifact> fetch(const meta::Path& path, bool as_stored) const {
    const std::scoped_lock lock(mutex_);
    const std::pair key(path.key(), as_stored);
    if (const auto known = cache_.find(key); known != cache_.end()) return known->second;
    std::optional<Artifact> artifact;
    Client::Query query = versions_;
    query["path"] = path.text();
    if (as_stored) query["stored"] = "true";
    unless_missing([&] { artifact = client_.content(query, content_); });
    cached_bytes_ += meta::max_path_bytes + (artifact ? artifact->bytes.size() : 0);
    if (cached_bytes_ > max_cached_bytes) {
      cache_.clear();
      cached_bytes_ = 0;
    }
    return cache_[key] = std::move(artifact);
  }

  void unless_missing(const std::function<void()>& request) const {
    finds([&] { with_patience(patience_, request); });
  }

  mutable std::mutex mutex_;
  mutable Client client_;
  Release release_;
  Client::Query versions_;
  std::string_view entries_ = "/entries";
  std::string_view content_ = "/run/content";
  std::chrono::seconds patience_{0};
  bool is_worker_ = false;
  mutable std::map<std::pair<std::string, bool>, std::optional<Artifact>> cache_;
  mutable std::size_t cached_bytes_ = 0;
};

}  // namespace

engine::ReleaseCatalog::Release release_of(const Json& start) {
  engine::ReleaseCatalog::Release release{start.number("revision"), start.text("tag"), start.number("connections"),
                                          start.text("environment"), start.number("environment_version")};
  for (const Json& variable : start.objects("variables"))
    release.variables[variable.text("name")] = variable.text("value");
  return release;
}

std::unique_ptr<engine::ReleaseCatalog> open_worker_catalog(const Access& access,
                                                            engine::ReleaseCatalog::Release release,
                                                            std::chrono::seconds patience, bool for_plan) {
  return std::make_unique<ServerCatalog>(access, std::move(release), patience, for_plan);
}

}  // namespace samovar::cli

samovar::engine::ReleaseCatalog* samovar_open_server_catalog(const samovar::cli::Access& access,
                                                             const samovar::cli::ReleaseChoice& choice) {
  return new samovar::cli::ServerCatalog(access, choice);
}
