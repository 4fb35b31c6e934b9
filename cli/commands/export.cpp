#include <filesystem>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/repository/export_file.h"
#include "engine/files/whole_file.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

engine::Readers readers_of(const Arguments& arguments) {
  return arguments.has(secrets_option.name) ? engine::Readers::owner : engine::Readers::anyone;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw UserError("cannot make the folder {}: {}", folder.string(), error.message());
}

/// Where `path` goes below the folder that stands for `top`. The two may be spelled differently.
fs::path relative_name(const meta::Path& path, const meta::Path& top) {
  if (!path.is_within(top)) throw UserError("the server sent {}, which is not in {}", path.text(), top.text());
  return path == top ? fs::path() : relative_name(path.parent(), top) / path.name();
}

int export_to_file(const Arguments& arguments, const Place& place, const std::string& file) {
  ExportFile contents;
  int count = 0;
  const auto revision = connect(arguments).export_records(place.query(arguments), [&](const Json& entry, auto bytes) {
    if (!bytes) return;
    if (contents.add({meta::Path(entry.text("path")), std::string(*bytes)})) {
      ++count;
    } else {
      fmt::print(stderr, "left out: {}: Kettle's export file holds only transformations and jobs\n",
                 entry.text("path"));
    }
  });
  engine::write_whole_file(file, contents.bytes(), readers_of(arguments));
  fmt::print("Exported {} of revision {} to {}.\n", counted(count, "document"), revision, file);
  return 0;
}

int export_to_folder(const Arguments& arguments, const Place& place, const fs::path& folder) {
  int count = 0;
  int kept = 0;
  const auto revision = connect(arguments).export_records(place.query(arguments), [&](const Json& entry, auto bytes) {
    const meta::Path path(entry.text("path"));
    const fs::path target = folder / relative_name(path, bytes && path == place.path ? path.parent() : place.path);
    make_folder(bytes ? target.parent_path() : target);
    if (!bytes) return;
    if (!arguments.has("force") && engine::read_whole_file(target).value_or(std::string(*bytes)) != *bytes) {
      fmt::print(stderr, "kept: {} is there already, and differs\n", target.string());
      ++kept;
      return;
    }
    engine::write_whole_file(target, *bytes, readers_of(arguments));
    ++count;
  });
  if (kept > 0) throw UserError("{} not exported; --force overwrites what is there", counted(kept, "file"));
  fmt::print("Exported {} of revision {} to {}.\n", counted(count, "file"), revision, folder.string());
  return 0;
}

int run(const Arguments& arguments) {
  const Place place(arguments.operand(0));
  const fs::path target = arguments.operand(1);
  const bool is_file = meta::equal_ignoring_ascii_case(target.extension().string(), ".xml");
  return is_file ? export_to_file(arguments, place, target) : export_to_folder(arguments, place, target);
}

const CommandRegistration registration({
    .name = "export",
    .operands = "PATH[@REV] FOLDER|FILE.xml",
    .summary = "Write a directory to a folder, or to a Kettle export file",
    .details = "With --with-secrets a folder gets the committed files byte for byte, readable only by you.\n\n"
               "  samovar export /sales@12 ./sales-as-it-was",
    .options = {secrets_option, {"force", 'f', "", "Overwrite files in the folder that differ"}, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
