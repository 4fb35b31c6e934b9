#include "cli/program/import_source.h"
#include "cli/program/remote.h"
#include "cli/terminal.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  const meta::Path destination(arguments.operand(1));
  const ImportSource source(arguments.operand(0), destination);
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
    report_commit(connect(arguments).commit(heading, write_changes), arguments);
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
    .details = "SOURCE may also be kettle:NAME, a file repository in repositories.xml. What is there already gets its\n"
               "next version, and nothing is deleted. Hidden files, links, and files over 1 MiB that are not Kettle's\n"
               "are left out of a folder, and listed.\n\n"
               "  samovar import ./etl /sales -m \"First import\"",
    .options = {message_option,
                {"skip-invalid", '\0', "", "Leave out malformed files and colliding paths, and take the rest"},
                binding_option,
                dangling_option,
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
