#include <algorithm>

#include "meta/merge/merge.h"
#include "meta/references.h"
#include "repo-server/api/document_text.h"
#include "repo-server/api/reading.h"
#include "repo-server/support/json_reader.h"

// Documents as text: to read, compare and merge.
namespace samovar::api {
namespace {

using store::Reason;
using store::Refusal;

std::vector<Json> calls_in(const Call& call, const store::Snapshot::File& file, store::Revision revision) {
  const meta::Document document(file.bytes, file.version.path);
  const auth::Access access = call.caller().access.in(revision);
  std::vector<Json> calls;
  for (const meta::Call& each : meta::find_calls(document, call.services.types)) {
    const std::optional<meta::Path> path = meta::resolve(each.callee, meta::Path(file.version.path)).path;
    std::optional<store::Version> found;
    if (path && access.allows(auth::Right::read, *path)) {
      call.services.repository.database().read(
          [&](store::Connection& sql) { found = store::find_version(sql, *path, revision); });
    }
    const std::string shown = found ? found->path : path ? path->text() : each.callee.written();
    if (shown.empty()) continue;
    Json& json = calls.emplace_back().text("node", each.node->name).text("path", shown);
    json.text("kind", meta::name_of(each.callee.kind)).flag("resolved", path.has_value());
    json.flag("exists", found && !found->is_directory());
  }
  return calls;
}

void show(Call& call) {
  const store::Snapshot snapshot = snapshot_of(call);
  const store::Snapshot::File file = snapshot.read(path_of(call), false);
  const meta::Path path(file.version.path);
  Json reply = Json().text("path", path.text()).text("kind", file.version.kind);
  reply.integer("revision", snapshot.revision()).integer("version", file.version.number);
  reply.text("text", text_of(path, file.bytes));
  const bool can_call = path.is_runnable();
  call.exchange.reply(reply.array("calls", can_call ? calls_in(call, file, snapshot.revision()) : std::vector<Json>(),
                                  std::identity()));
}

Json as_hunk(const meta::Hunk& hunk) {
  return Json()
      .integer("before_line", static_cast<std::int64_t>(hunk.before_line))
      .integer("after_line", static_cast<std::int64_t>(hunk.after_line))
      .array("lines", hunk.lines, std::identity());
}

Json as_site(const meta::Site& site, const std::vector<meta::Hunk>& hunks) {
  Json json = Json().text("subject", meta::name_of(site.subject)).text("name", site.name);
  json.text("title", site.title).text("setting", site.setting);
  return hunks.empty() ? json : json.array("hunks", hunks, as_hunk);
}

Json as_difference(const meta::Change& change) {
  Json json = as_site(change.site, change.hunks).text("action", meta::name_of(change.action));
  json.text("before", change.before).text("after", change.after).text("summary", meta::describe(change));
  return change.settings.empty() ? json : json.array("settings", change.settings, std::identity());
}

/// One side of a comparison.
struct Side {
  Side(const Call& call, const JsonObject& version) : path(version.required_text("path")) {
    const std::optional<std::string> text = version.text("text");
    version.allow_only({"path", text ? "text" : "revision"});
    if (text) {
      bytes = bytes_of(call, path, *text);
    } else if (auto file =
                   read_if_there({call.services.repository, call.caller(), version.integer("revision")}, path)) {
      bytes = std::move(file->bytes);
    }
  }

  meta::FileVersion file() const { return {bytes, path.text()}; }

  meta::Path path;
  std::string bytes;
};

void compare(Call& call) {
  const JsonObject request(call.exchange.read_body(max_document_json_bytes));
  request.allow_only({"before", "after"});
  const Side before(call, request.object("before"));
  const Side after(call, request.object("after"));
  call.exchange.reply(
      Json().array("changes", meta::diff(before.file(), after.file(), call.services.types), as_difference));
}

Json as_conflict(const meta::Conflict& conflict) {
  Json json = as_site(conflict.site, conflict.hunks);
  json.text("base", conflict.base).text("ours", conflict.ours).text("theirs", conflict.theirs);
  return conflict.chosen ? json.text("chosen", conflict.chosen == meta::Side::ours ? "ours" : "theirs") : json;
}

meta::Chooser in_order(std::vector<std::string> choices) {
  if (!std::ranges::all_of(choices, [](const std::string& side) { return side == "ours" || side == "theirs"; }))
    throw Refusal(Reason::bad_request, "each of 'choices' must be ours or theirs");
  return [choices = std::move(choices),
          next = std::size_t{0}](const meta::Conflict& /*conflict*/) mutable -> std::optional<meta::Side> {
    if (next == choices.size()) return std::nullopt;
    return choices[next++] == "ours" ? meta::Side::ours : meta::Side::theirs;
  };
}

void merge(Call& call) {
  const JsonObject request(call.exchange.read_body(max_document_json_bytes));
  request.allow_only({"path", "base", "text", "choices"});
  const meta::Path path(request.required_text("path"));
  const std::optional<store::Revision> revision = request.integer("base");
  if (!revision) throw Refusal(Reason::bad_request, "'base' is missing");
  call.caller().access.require(auth::Right::read, path);

  const store::Snapshot newest(call.services.repository, call.caller());
  const auto base =
      *revision != 0 ? read_if_there({call.services.repository, call.caller(), revision}, path) : std::nullopt;
  const auto theirs = read_if_there(newest, path);
  if (base && !theirs)
    throw Refusal(Reason::conflict, "{} has been moved or deleted since revision {}", path.text(), *revision);
  const std::string ours = bytes_of(call, path, request.required_text("text"));
  const auto version = [&](const std::optional<store::Snapshot::File>& file) {
    return meta::FileVersion{file ? std::string_view(file->bytes) : std::string_view(), path.text()};
  };
  const meta::Merged merged = meta::merge(version(base), {ours, path.text()}, version(theirs), call.services.types,
                                          in_order(request.texts("choices").value_or(std::vector<std::string>())));

  Json reply = Json().integer("revision", newest.revision()).text("text", text_of(path, merged.bytes));
  reply.flag("resolved", merged.is_resolved()).array("conflicts", merged.conflicts, as_conflict);
  const auto latest = theirs ? newest.history(path, store::forever, 1) : std::vector<store::HistoryEntry>();
  reply.text("author", latest.empty() ? "" : latest.front().author);
  call.exchange.reply(reply.text("message", latest.empty() ? "" : latest.front().message));
}

}  // namespace

std::vector<Route> document_routes() {
  return {
      {"GET", "/api/v1/document", show, {"path", "revision"}},
      {"POST", "/api/v1/diff", compare},
      {"POST", "/api/v1/merge", merge},
  };
}

}  // namespace samovar::api
