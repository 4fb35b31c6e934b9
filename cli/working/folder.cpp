#include "cli/working/folder.h"

#include <ctime>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/client/json.h"
#include "engine/files/whole_file.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t state_format = 1;
constexpr std::size_t max_state_bytes = std::size_t{1} << 30;
constexpr std::string_view own_folder = ".samovar";

std::string line_of(std::string_view record, const Version& version) {
  Json json;
  json.set_text("record", record).set_text("name", version.name).set_text("path", version.path.text());
  json.set_number("id", version.id).set_number("version", version.number).set_number("revision", version.revision);
  return json.dump() + "\n";
}

Version version_of(const Json& json) {
  return {json.number("id"), json.number("version"), json.number("revision"), meta::Path(json.text("path")),
          json.text("name")};
}

std::vector<Json> read_state(const fs::path& file) {
  const std::string text = engine::read_whole_file(file, max_state_bytes).value_or("");
  std::vector<Json> records;
  try {
    for (const std::string_view line : meta::split(meta::trimmed(text), '\n')) records.push_back(Json::parse(line));
  } catch (const UserError&) {
    throw UserError("{} is damaged: check out a new folder, and copy your files into it", file.string());
  }
  if (records.front().number("format") != state_format) throw UserError("{} needs a newer samovar", file.string());
  return records;
}

}  // namespace

bool belongs_at_root(meta::Kind kind) { return !meta::is_runnable(kind) && kind != meta::Kind::file; }

bool is_ignored(std::string_view name) {
  return name.starts_with('.') || name.ends_with('~') || name == "repository.log";
}

std::optional<fs::path> WorkingFolder::find() {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (std::error_code unreadable; fs::exists(folder / own_folder / "state", unreadable)) return folder;
    if (folder == folder.parent_path()) return std::nullopt;
  }
}

WorkingFolder WorkingFolder::open() {
  if (std::optional<fs::path> root = find()) return WorkingFolder(std::move(*root));
  throw UserError("this is not a working folder: make one with 'samovar checkout'");
}

WorkingFolder::WorkingFolder(const fs::path& root, std::string server, meta::Path top, bool with_secrets)
    : url(std::move(server)), directory(std::move(top)), has_secrets(with_secrets), root_(fs::absolute(root)) {
  fs::create_directories(root_ / own_folder / "base");
  fs::permissions(root_ / own_folder, fs::perms::owner_all);
  lock();
  write_state();
}

WorkingFolder::WorkingFolder(fs::path root) : root_(std::move(root)) {
  lock();
  for (const Json& json : read_state(root_ / own_folder / "state")) {
    const std::string record = json.text("record");
    if (record == "folder") {
      url = json.text("url");
      directory = meta::Path(json.text("directory"));
      has_secrets = json.flag("secrets");
      revision = json.number("revision");
    } else if (record == "directory") {
      directories.insert(json.text("name"));
    } else if (record == "file") {
      files.push_back({version_of(json)});
    } else if (record == "incoming" && !files.empty()) {
      files.back().incoming = version_of(json);
    }
  }
}

void WorkingFolder::lock() {
  const fs::path file = root_ / own_folder / "lock";
  lock_ = engine::Descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), file, "open");
  if (flock(lock_.number(), LOCK_EX | LOCK_NB) == 0) return;
  fmt::print(stderr, "Waiting for another samovar command in {}.\n", root_.string());
  if (flock(lock_.number(), LOCK_EX) != 0) lock_.fail("lock");
}

std::string WorkingFolder::name_of(const std::string& operand) const {
  const fs::path relative = fs::weakly_canonical(fs::absolute(operand)).lexically_relative(root_);
  if (*relative.begin() != "..") {
    std::string name = relative == "." ? "" : relative.string();
    if (name.ends_with('/')) name.pop_back();
    return name;
  }
  if (!operand.starts_with('/')) throw UserError("{} is not in the working folder", operand);
  const meta::Path path(operand);
  for (const Tracked& file : files) {
    if (file.base.path == path) return file.base.name;
  }
  return path.text().substr(1);
}

std::optional<meta::Path> WorkingFolder::path_of(const std::string& name, bool is_directory) const {
  const meta::Path path(name);
  if (!is_directory && path.parent().is_root() && belongs_at_root(path.kind())) return directory / name;
  return path.is_within(directory) ? std::optional(path) : std::nullopt;
}

std::optional<std::string> WorkingFolder::read(const std::string& name) const {
  return fs::is_regular_file(root_ / name) ? engine::read_whole_file(root_ / name) : std::nullopt;
}

bool WorkingFolder::is_taken(const std::string& name) const { return fs::exists(fs::symlink_status(root_ / name)); }

void WorkingFolder::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories((root_ / name).parent_path());
  engine::write_whole_file(root_ / name, bytes, has_secrets ? engine::Readers::owner : engine::Readers::anyone);
}

std::string WorkingFolder::keep_copy(const std::string& name, std::string_view bytes) const {
  const std::string copy =
      fmt::format("{}/saved/{:%Y%m%d-%H%M%S}-{}/{}", own_folder, fmt::localtime(std::time(nullptr)), getpid(), name);
  // The first is the user's own.
  if (!is_taken(copy)) write(copy, bytes);
  return copy;
}

fs::path WorkingFolder::stored_file(const Version& version) const {
  return root_ / own_folder / "base" / fmt::format("{}-{}", version.id, version.number);
}

bool WorkingFolder::has_stored(const Version& version) const { return fs::exists(stored_file(version)); }

std::string WorkingFolder::stored(const Version& version) const {
  if (!version.exists()) return "";
  if (std::optional<std::string> bytes = engine::read_whole_file(stored_file(version))) return std::move(*bytes);
  throw UserError("the copy of {} in {} is gone: 'samovar update' fetches it again", version.name, own_folder);
}

void WorkingFolder::store(const Version& version, std::string_view bytes) const {
  fs::create_directories(stored_file(version).parent_path());
  engine::write_whole_file(stored_file(version), bytes);
}

void WorkingFolder::write_state() const {
  Json heading;
  heading.set_text("record", "folder").set_number("format", state_format).set_text("url", url);
  heading.set_text("directory", directory.text()).set_flag("secrets", has_secrets).set_number("revision", revision);
  std::string text = heading.dump() + "\n";
  for (const std::string& name : directories) {
    text += Json().set_text("record", "directory").set_text("name", name).dump() + "\n";
  }
  for (const Tracked& file : files) {
    text += line_of("file", file.base);
    if (file.incoming) text += line_of("incoming", *file.incoming);
  }
  engine::write_whole_file(root_ / own_folder / "state", text);
}

void WorkingFolder::save() const {
  write_state();
  std::set<fs::path> needed;
  for (const Tracked& file : files) {
    needed.insert({stored_file(file.base), stored_file(file.incoming.value_or(file.base))});
  }
  for (const fs::path& file : fs::directory_iterator(root_ / own_folder / "base")) {
    if (!needed.contains(file)) fs::remove(file);
  }
}

}  // namespace samovar::cli
