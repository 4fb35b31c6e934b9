#include "cli/program/remote.h"

#include "cli/program/table.h"
#include "cli/terminal.h"
#include "meta/release_name.h"
#include "meta/text.h"

namespace samovar::cli {

Client connect(const Arguments& arguments, const std::string& folder_server) {
  const std::string name = arguments.value("repo").value_or(folder_server);
  if (arguments.has("repo") && name.empty()) throw UsageError("--repo is empty");
  std::optional<Access> access = find_access(name);
  if (!access && name.empty()) throw UserError("no server is chosen: use 'samovar login URL', or set SAMOVAR_URL");
  if (!access) throw UserError("no login is called '{}': 'samovar login' lists them", name);
  if (access->token.empty() && !access->password) {
    if (access->user.empty()) access->user = ask("User: ").value_or("");
    access->password = ask_secret(fmt::format("Password of {}: ", access->user));
  }
  if (access->token.empty() && (access->user.empty() || !access->password)) {
    throw UserError("not logged in: use 'samovar login', or set SAMOVAR_USER and SAMOVAR_PASSWORD, or SAMOVAR_TOKEN");
  }
  return Client(std::move(*access));
}

std::string read_password(std::string_view prompt) {
  std::optional<std::string> password = ask_secret(prompt);
  if (!password) password = read_line();
  if (password.value_or("").empty()) throw UserError("no password is given: type it, or send it as a line of input");
  return *password;
}

Place::Place(std::string_view text) {
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    revision = meta::parse_integer<std::int64_t>(text.substr(at + 1));
    if (!revision && meta::is_release_name(text.substr(at + 1))) tag = text.substr(at + 1);
    if (revision || !tag.empty() || at + 1 == text.size()) text = text.substr(0, at);
  }
  path = meta::Path(text);
}

Client::Query Place::query(const Arguments& arguments) const {
  Client::Query query{{"path", path.text()}};
  if (!written_revision().empty()) query["revision"] = written_revision();
  if (arguments.has(secrets_option.name)) query["secrets"] = "true";
  return query;
}

Json change(std::string_view action, const meta::Path& path) {
  return Json().set_text("action", action).set_text("path", path.text());
}

std::optional<std::int64_t> revision_of(Client& client, const Place& place) {
  if (place.tag.empty()) return place.revision;
  return client.get("/entries", {{"path", place.path.text()}, {"revision", place.tag}, {"limit", "1"}})
      .number("revision");
}

Json commit_heading(const Arguments& arguments, std::string_view default_message) {
  Json heading = Json().set_text("message", arguments.value("message").value_or(std::string(default_message)));
  if (arguments.has(dangling_option.name)) heading.set_flag("force", true);
  if (const std::optional<std::string> choice = arguments.value(binding_option.name)) {
    if (choice != "shared" && choice != "own" && choice != "update")
      throw UsageError("--connections takes shared, own or update");
    heading.set_text("connections", *choice);
  }
  return heading;
}

std::string ways_past(const ServerError& error) {
  std::string ways;
  if (error.has_problem("not_empty")) ways += "\nWith -r, a directory is deleted with all that it holds.";
  if (error.has_problem("dangling")) ways += "\nWith --force it is committed all the same.";
  if (error.has_problem("connection_differs")) {
    ways +=
        "\nSay which is meant: --connections=shared uses the shared connection, =own keeps the file's, and =update "
        "writes the file's into the shared one.";
  }
  return ways;
}

void commit(Client& client, const Arguments& arguments, std::string_view default_message,
            const std::vector<Json>& changes) try {
  const Json reply = client.commit(commit_heading(arguments, default_message), [&](const Client::RecordSink& write) {
    for (const Json& each : changes) write(each, std::nullopt);
  });
  report_commit(reply, arguments);
} catch (const ServerError& error) {
  throw UserError("{}{}", error.what(), ways_past(error));
}

void report_commit(const Json& reply, const Arguments& arguments) {
  for (const Json& problem : reply.objects("warnings"))
    fmt::print(stderr, "warning: {}\n", printable(problem.text("message")));
  for (const Json& problem : reply.objects("skipped"))
    fmt::print(stderr, "left out: {}\n", printable(problem.text("message")));
  if (arguments.has("json")) return fmt::print("{}\n", reply.dump());

  const std::vector<Json> changes = reply.objects("changes");
  for (const Json& each : changes) {
    fmt::print("{:<9}{}{}{}\n", each.text("action"), each.has("from") ? each.text("from") + " -> " : "",
               each.text("path"), each.text("kind") == "directory" ? "/" : "");
  }
  const std::int64_t unchanged = reply.number("unchanged");
  const std::string rest = unchanged > 0 ? fmt::format(", {} unchanged", counted(unchanged, "file")) : "";
  if (changes.empty())
    return fmt::print("Nothing to commit{}. Still at revision {}.\n", rest, reply.number("revision"));
  fmt::print("Committed revision {}: {}{}.\n", reply.number("revision"), counted(std::ssize(changes), "change"), rest);
}

}  // namespace samovar::cli
