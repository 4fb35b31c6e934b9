#include "meta/text.h"
#include "repo-server/api/reading.h"
#include "repo-server/api/version_json.h"
#include "repo-server/store/listing.h"
#include "repo-server/store/snapshot.h"
#include "repo-server/store/tags.h"

namespace samovar::api {
namespace {

/// Pages are fetched one item too long, to know whether another follows.
template <typename Item>
bool cut_to(std::vector<Item>& page, std::int64_t limit) {
  if (std::ssize(page) <= limit) return false;
  page.pop_back();
  return true;
}

std::optional<store::Revision> revision_of(const Call& call) {
  const std::optional<std::string> revision = call.query.text("revision");
  if (!revision) return std::nullopt;
  return store::resolve_revision(call.services.repository, call.caller(), path_of(call), *revision);
}

void health(Call& call) {
  call.services.repository.head();
  call.exchange.reply(Json().text("status", "ok"));
}

void head(Call& call) {
  call.exchange.reply(Json().integer("revision", call.caller().head).text("user", call.caller().access.user()));
}

void entries(Call& call) { reply_with_entries(call, call.caller(), revision_of(call)); }

void content(Call& call) {
  const store::Snapshot snapshot = snapshot_of(call);
  const store::Snapshot::File file = snapshot.read(path_of(call), call.query.flag("secrets"));
  call.exchange.set_header("Samovar-Revision", std::to_string(snapshot.revision()));
  call.exchange.set_header("Samovar-Version", std::to_string(file.version.number));
  call.exchange.set_header("Content-Disposition", "attachment; filename*=UTF-8''" +
                                                      meta::percent_encoded(meta::Path(file.version.path).name()));
  reply_with_file(call, file);
}

void export_tree(Call& call) {
  const store::Snapshot snapshot = snapshot_of(call);
  const bool with_secrets = call.query.flag("secrets");
  const store::Version top = snapshot.find(path_of(call));
  call.exchange.stream(Json().integer("revision", snapshot.revision()).line());
  snapshot.walk(top, with_secrets, [&](const store::Snapshot::File& file) {
    store::Version entry = file.version;
    entry.size = std::ssize(file.bytes);
    std::string record = as_entry(entry).line();
    if (!entry.is_directory()) record.append(file.bytes) += '\n';
    call.exchange.stream(record);
  });
  call.exchange.stream(Json().flag("end", true).line());
}

void deleted(Call& call) {
  call.exchange.reply(Json().array("entries", snapshot_of(call).deletions(path_of(call)), as_entry));
}

Json as_commit(const store::HistoryEntry& entry) {
  Json commit;
  commit.integer("revision", entry.revision).text("author", entry.author).time("time", entry.time);
  commit.text("message", entry.message);
  if (entry.version) commit.object("change", as_change(*entry.version));
  return commit;
}

void history(Call& call) {
  const store::Snapshot snapshot = snapshot_of(call);
  const std::int64_t limit = limit_of(call, 100);
  std::vector<store::HistoryEntry> page =
      snapshot.history(path_of(call), call.query.integer("before").value_or(store::forever), limit + 1);
  Json reply;
  if (cut_to(page, limit)) reply.integer("next", page.back().revision);
  call.exchange.reply(reply.integer("revision", snapshot.revision()).array("commits", page, as_commit));
}

}  // namespace

meta::Path path_of(const Call& call) { return meta::Path(call.query.text("path").value_or("/")); }

store::Snapshot snapshot_of(const Call& call) { return {call.services.repository, call.caller(), revision_of(call)}; }

void reply_with_entries(Call& call, const store::Caller& caller, std::optional<store::Revision> revision) {
  const std::int64_t limit = limit_of(call, 1000);
  const meta::Path after(call.query.text("after").value_or("/"));
  store::Listing listing = store::list_directory(call.services.repository, caller, revision, path_of(call),
                                                 {call.query.flag("recursive"), after.key(), limit + 1});
  Json reply;
  if (cut_to(listing.entries, limit)) reply.text("next", listing.entries.back().path);
  reply.integer("revision", listing.revision).object("entry", as_entry(listing.top));
  call.exchange.reply(reply.array("entries", listing.entries, as_entry));
}

void reply_with_file(Call& call, const store::Snapshot::File& file) {
  call.exchange.set_header("Samovar-Path", meta::percent_encoded(file.version.path, "/-._~"));
  call.exchange.reply(file.bytes, "application/octet-stream");
}

std::vector<Route> tree_routes() {
  return {
      {"GET", "/healthz", health, {}, Route::Open::to_anyone},
      {"GET", "/api/v1/head", head},
      {"GET", "/api/v1/entries", entries, {"path", "revision", "recursive", "after", "limit"}},
      {"GET", "/api/v1/content", content, {"path", "revision", "secrets"}},
      {"GET", "/api/v1/export", export_tree, {"path", "revision", "secrets"}},
      {"GET", "/api/v1/deleted", deleted, {"path"}},
      {"GET", "/api/v1/history", history, {"path", "revision", "before", "limit"}},
  };
}

}  // namespace samovar::api
