#include "repo-server/api/document_text.h"
#include "repo-server/api/router.h"
#include "repo-server/api/version_json.h"
#include "repo-server/store/commit.h"
#include "repo-server/support/json_reader.h"

namespace samovar::api {
namespace {

using store::Reason;
using store::Refusal;
using Action = store::Change::Action;

constexpr std::uint64_t max_stream_bytes = std::uint64_t{8} << 30;
constexpr std::size_t max_record_line_bytes = std::size_t{512} << 10;

store::Commit::Connections connections_of(const JsonObject& header) {
  using enum store::Commit::Connections;
  const std::optional<std::string> word = header.text("connections");
  if (!word) return ask;
  if (word == "shared") return shared;
  if (word == "own") return own;
  if (word == "update") return update;
  throw Refusal(Reason::bad_request, "'connections' must be shared, own or update");
}

store::Commit begin_commit(const Call& call, const JsonObject& header) {
  header.allow_only({"message", "id", "base", "skip_invalid", "force", "connections", "kettle_repository", "changes"});
  return {call.caller(),
          call.services.types,
          {header.required_text("message"), header.text("id").value_or(""), header.integer("base"),
           header.flag("skip_invalid"), header.flag("force"), connections_of(header),
           std::optional<meta::Path>(header.text("kettle_repository"))}};
}

/// `payload` is the member that gives a put its file.
store::Change change_of(const JsonObject& object, std::string_view payload) {
  store::Change change{.path = object.required_text("path"), .base = object.integer("base")};
  const std::string action = object.required_text("action");
  if (action == "put") {
    object.allow_only({"action", "path", "base", "source", payload});
    change.source = object.text("source").value_or("");
  } else if (action == "mkdir") {
    object.allow_only({"action", "path", "base"});
    change.action = Action::mkdir;
  } else if (action == "move") {
    object.allow_only({"action", "path", "base", "to"});
    change.action = Action::move;
    change.to = object.required_text("to");
  } else if (action == "delete") {
    object.allow_only({"action", "path", "base", "recursive"});
    change.action = Action::remove;
    change.recursive = object.flag("recursive");
  } else if (action == "restore") {
    object.allow_only({"action", "path", "base", "revision"});
    if (!object.integer("revision")) throw Refusal(Reason::bad_request, "'revision' is missing");
    change.action = Action::restore;
    change.revision = *object.integer("revision");
  } else {
    throw Refusal(Reason::bad_request, "'{:.80}' is not an action", action);
  }
  return change;
}

store::Commit read_json(const Call& call) {
  const JsonObject request(call.exchange.read_body(max_document_json_bytes));
  store::Commit commit = begin_commit(call, request);
  request.each_object("changes", [&](const JsonObject& object) {
    const std::optional<std::string> text = object.text("text");
    store::Change change = change_of(object, text ? "text" : "content");
    std::string bytes;
    if (change.action == Action::put)
      bytes = text ? bytes_of(call, meta::Path(change.path), *text) : object.required_text("content");
    commit.add(std::move(change), bytes);
  });
  return commit;
}

void read_put(Exchange& exchange, store::Commit& commit, store::Change change, std::int64_t size) {
  if (size < 0) throw Refusal(Reason::bad_request, "a put needs a 'size' of 0 or more");
  if (std::cmp_less_equal(size, meta::max_document_bytes)) {
    commit.add(std::move(change), exchange.read_bytes(size));
  } else {
    commit.add_oversized(std::move(change));
    for (constexpr std::int64_t piece = 65536; size > 0; size -= piece) exchange.read_bytes(std::min(size, piece));
  }
  if (exchange.read_bytes(1) != "\n") throw Refusal(Reason::bad_request, "a file is not of the size that it states");
}

store::Commit read_records(const Call& call) {
  Exchange& exchange = call.exchange;
  exchange.limit_body(max_stream_bytes);
  const JsonObject header(exchange.read_line(max_record_line_bytes));
  header.each_object("changes", [](const JsonObject&) {
    throw Refusal(Reason::bad_request, "in a record stream, each change is a record");
  });
  store::Commit commit = begin_commit(call, header);
  for (;;) {
    const JsonObject record(exchange.read_line(max_record_line_bytes));
    if (record.flag("end")) {
      record.allow_only({"end"});
      if (!exchange.at_end()) throw Refusal(Reason::bad_request, "the request goes on after its last record");
      return commit;
    }
    store::Change change = change_of(record, "size");
    if (change.action == Action::put) {
      read_put(exchange, commit, std::move(change), record.integer("size").value_or(-1));
    } else {
      commit.add(std::move(change));
    }
  }
}

void commit(Call& call) {
  const bool is_stream = call.exchange.header("Content-Type").starts_with(records_type);
  const store::Committed done = (is_stream ? read_records(call) : read_json(call)).apply(call.services.repository);
  call.exchange.reply(Json()
                          .integer("revision", done.revision)
                          .array("changes", done.versions, as_change)
                          .integer("unchanged", done.unchanged)
                          .array("warnings", done.warnings, describe)
                          .array("skipped", done.skipped, describe)
                          .flag("repeated", done.repeated));
}

}  // namespace

std::vector<Route> commit_routes() { return {{"POST", "/api/v1/commits", commit}}; }

}  // namespace samovar::api
