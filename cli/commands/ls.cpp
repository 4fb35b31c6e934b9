#include "cli/program/remote.h"
#include "cli/program/table.h"

namespace samovar::cli {
namespace {

int list_deleted(const Arguments& arguments) {
  const Place place(arguments.operand(0, "/"));
  if (!place.written_revision().empty()) throw UsageError("--deleted takes no revision");
  const std::vector<Json> entries = connect(arguments).get("/deleted", place.query(arguments)).objects("entries");
  print_listing(arguments, entries, {"DELETED IN", "AUTHOR", "TIME", "PATH"}, [](const Json& entry) {
    return Row{std::to_string(entry.number("revision")), entry.text("author"), shown_time(entry.text("time")),
               entry.text("path") + (entry.text("kind") == "directory" ? "/" : "")};
  });
  return 0;
}

int run(const Arguments& arguments) {
  if (arguments.has("deleted")) return list_deleted(arguments);
  const bool recursive = arguments.has("recursive");
  Client::Query query = Place(arguments.operand(0, "/")).query(arguments);
  if (recursive) query["recursive"] = "true";

  std::vector<Json> entries;
  connect(arguments).list(query, [&](const Json& page) {
    if (page.object("entry").text("kind") != "directory") entries.push_back(page.object("entry"));
    for (const Json& entry : page.objects("entries")) entries.push_back(entry);
  });

  const auto name_of = [&](const Json& entry) {
    const std::string path = entry.text("path");
    return path.substr(recursive ? 0 : path.rfind('/') + 1) + (entry.text("kind") == "directory" ? "/" : "");
  };
  if (!arguments.has("long")) {
    print_listing(arguments, entries, {}, [&](const Json& entry) { return Row{name_of(entry)}; });
    return 0;
  }
  print_listing(arguments, entries, {"VERSION", "REVISION", "AUTHOR", "TIME", "BYTES", "NAME"}, [&](const Json& entry) {
    return Row{std::to_string(entry.number("version")),
               std::to_string(entry.number("revision")),
               entry.text("author"),
               shown_time(entry.text("time")),
               entry.has("size") ? std::to_string(entry.number("size")) : "-",
               name_of(entry)};
  });
  return 0;
}

const CommandRegistration registration({
    .name = "ls",
    .operands = "[PATH[@REV]]",
    .summary = "List a directory, now or at a past revision",
    .options = {{"recursive", 'R', "", "List everything below it, by full path"},
                {"long", 'l', "", "Show each version, and who made it when"},
                {"deleted", '\0', "", "List what was at or below it and is deleted, for 'restore --deleted'"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
