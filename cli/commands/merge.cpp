#include "cli/terminal.h"
#include "cli/working/changes.h"
#include "cli/working/choices.h"
#include "engine/files/whole_file.h"

namespace samovar::cli {
namespace {

std::string read(const std::string& file) {
  if (std::optional<std::string> bytes = engine::read_whole_file(file)) return std::move(*bytes);
  throw UserError("{} does not exist", file);
}

int run(const Arguments& arguments) {
  const Choices choices(arguments);
  const std::string base = read(arguments.operand(0));
  const std::string ours = read(arguments.operand(1));
  const std::string theirs = read(arguments.operand(2));
  const auto name = [&](std::size_t operand) { return arguments.value("path").value_or(arguments.operand(operand)); };

  const meta::Merged merged = choices.merged({base, name(0)}, {ours, name(1)}, {theirs, name(2)});
  engine::write_whole_file(arguments.value("output").value_or(arguments.operand(1)), merged.bytes);

  if (arguments.has("json")) {
    for (const Json& conflict : as_json(merged.conflicts)) fmt::print("{}\n", conflict.dump());
  } else if (!merged.is_resolved()) {
    fmt::print("conflict {}\n", printable(name(1)));
    print_conflicts(merged.conflicts);
  }
  if (merged.is_resolved()) return 0;
  std::fflush(stdout);
  throw UserError("{} has our side of these conflicts: choose with --ours, --theirs, --choose or --ask",
                  printable(name(1)));
}

const CommandRegistration registration({
    .name = "merge",
    .operands = "BASE OURS THEIRS",
    .summary = "Merge two versions of a file, with no server; also a Git merge driver",
    .details =
        "The result replaces OURS, and is always a valid file. If a conflict is left, it has our side, and the exit\n"
        "status is 1. For Git:\n\n"
        "  git config merge.samovar.driver 'samovar merge --path %P %O %A %B'",
    .options = {{"output", 'o', "FILE", "Write the result there instead"},
                {"path", '\0', "NAME", "What the file is really called"},
                ours_option,
                theirs_option,
                choose_option,
                ask_option,
                json_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
