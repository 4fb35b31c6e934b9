#include "cli/importing/absolute_calls.h"
#include "cli/importing/database_import.h"
#include "cli/importing/import_source.h"
#include "cli/program/remote.h"
#include "cli/terminal.h"
#include "cli/working/choices.h"

namespace samovar::cli {
namespace {

bool exists(Client& client, const meta::Path& path) {
  return finds([&] { client.get("/entries", {{"path", path.text()}}); });
}

int run(const Arguments& arguments) {
  const meta::Path destination(arguments.operand(1));
  if (const auto repository = database_repository(arguments.operand(0))) {
    if (arguments.has("rewrite-calls")) throw UsageError("--rewrite-calls is not for a Kettle database repository");
    import_database_repository(*repository, destination, arguments);
    return 0;
  }
  if (arguments.has("ours") || arguments.has("theirs")) {
    throw UsageError("--ours and --theirs are for a Kettle database repository");
  }
  ImportSource source(arguments.operand(0), destination);
  if (arguments.has("rewrite-calls")) rewrite_absolute_calls(source, destination);
  const bool skips_invalid = arguments.has("skip-invalid");
  constexpr std::string_view advice = "Nothing was imported. Put that right, or take the rest with --skip-invalid.";

  for (const std::string& note : source.left_out) fmt::print(stderr, "left out: {}\n", printable(note));
  for (const std::string& note : source.invalid) {
    fmt::print(stderr, "{}: {}\n", skips_invalid ? "left out" : "invalid", printable(note));
  }
  if (!source.invalid.empty() && !skips_invalid) throw UserError("{}", advice);
  if (source.items.empty()) throw UserError("{} holds nothing to import", arguments.operand(0));

  Json heading = commit_heading(arguments, "Import into " + destination.text()).set_flag("skip_invalid", skips_invalid);
  if (source.is_kettle_repository) heading.set_text("kettle_repository", destination.text());
  Client client = connect(arguments);
  std::erase_if(source.items, [&](const ImportSource::Item& item) { return item.yields && exists(client, item.path); });
  const auto write_changes = [&](const Client::RecordSink& write) {
    for (const ImportSource::Item& item : source.items) {
      if (item.read) {
        write(change("put", item.path).set_text("source", item.origin), item.read());
      } else {
        write(change("mkdir", item.path), std::nullopt);
      }
    }
  };
  try {
    report_commit(client.commit(heading, write_changes), arguments);
  } catch (const ServerError& error) {
    if (const std::string ways = ways_past(error); !ways.empty()) throw UserError("{}{}", error.what(), ways);
    if (error.code() != "rejected" || skips_invalid || error.has_problem("locked")) throw;
    throw UserError("{}\n{}", error.what(), advice);
  }
  return 0;
}

const CommandRegistration registration({
    .name = "import",
    .operands = "SOURCE DIRECTORY",
    .summary = "Commit a file, a folder or a Kettle export, all or nothing",
    .details =
        "SOURCE may also be shared.xml, or kettle:NAME, a repository in repositories.xml. What is there already\n"
        "gets its next version, and nothing is deleted. Hidden files, links, and files over 1 MiB that are not\n"
        "Kettle's are left out of a folder, and listed.\n\n"
        "A database repository comes with its users. Importing it again merges what has changed in it with\n"
        "what has changed here (ours), and follows its moves and deletions.\n\n"
        "  samovar import ./etl /sales -m \"First import\"",
    .options = {message_option,
                {"skip-invalid", '\0', "", "Leave out malformed files and colliding paths, and take the rest"},
                {"rewrite-calls", '\0', "", "Make calls by absolute file name, to what is imported, name it here"},
                {ours_option.name, '\0', "", "In a conflict with a database repository, keep what is here"},
                {theirs_option.name, '\0', "", "In such a conflict, take what Kettle has"},
                binding_option,
                dangling_option,
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
