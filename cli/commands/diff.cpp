#include <algorithm>

#include "cli/program/remote.h"
#include "cli/terminal.h"
#include "cli/working/changes.h"
#include "cli/working/scope.h"
#include "cli/working/survey.h"
#include "engine/files/whole_file.h"
#include "engine/runtime/registry.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

/// A version of a file. With no bytes, there is none.
struct File {
  std::string name;
  std::optional<std::string> bytes;
};

class Report {
 public:
  explicit Report(const Arguments& arguments) : arguments_(arguments) {}

  /// A malformed file is reported, and does not hide the rest.
  void compare(const File& before, const File& after, bool is_move = false) try {
    const std::string& name = after.bytes ? after.name : before.name;
    if (!after.bytes) return print("deleted", name);
    const auto changes = meta::diff({before.bytes ? std::string_view(*before.bytes) : "", before.name},
                                    {*after.bytes, after.name}, engine::Registry::instance());
    if (!before.bytes) return print("added", name, "", changes);
    if (is_move || !changes.empty()) print(is_move ? "moved" : "changed", name, is_move ? before.name : "", changes);
  } catch (const UserError& error) {
    fmt::print(stderr, "samovar: {}\n", printable(error.what()));
    has_failed_ = true;
  }

  void print(std::string_view action, const std::string& name, const std::string& from = "",
             const std::vector<meta::Change>& changes = {}) {
    differs_ = true;
    if (arguments_.has("json")) {
      Json json = Json().set_text("action", action).set_text("name", name);
      if (!from.empty()) json.set_text("from", from);
      return fmt::print("{}\n", json.set_objects("changes", as_json(changes)).dump());
    }
    fmt::print("{:<9}{}\n", action, printable(from.empty() ? name : from + " -> " + name));
    print_changes(changes);
  }

  /// Git gives up on the other files if one fails.
  int status() const {
    return (has_failed_ && !arguments_.has("git")) || (differs_ && arguments_.has("exit-code")) ? 1 : 0;
  }

 private:
  const Arguments& arguments_;
  bool differs_ = false;
  bool has_failed_ = false;
};

void compare_working_folder(const Arguments& arguments, Report& report) {
  WorkingFolder folder = WorkingFolder::open();
  const std::vector<Local> locals = survey(folder);
  const Selection selection(folder, arguments.operands(), locals);
  for (const Local& local : locals) {
    if (!selection.has(local) || local.is_directory || local.state == Local::State::ignored) continue;
    if (!local.has_work() && !selection.names(local)) continue;
    File before{local.name};
    if (local.tracked != nullptr && local.tracked->base.exists()) {
      before = {local.tracked->base.name, folder.stored(local.tracked->base)};
    }
    report.compare(before, {local.name, folder.read(local.name)}, local.is_moved());
  }
}

/// Git gives the path, then the file, hash and mode of each version, and for a rename the new path and a remark.
void compare_for_git(const std::vector<std::string>& words, Report& report) {
  if (words.size() == 1) return report.print("conflict", words[0]);
  if (words.size() != 7 && words.size() != 9)
    throw UsageError("--git takes the arguments that Git gives a diff driver");
  const auto file = [](const std::string& name, const std::string& copy) {
    return File{name, copy == "/dev/null" ? std::nullopt : engine::read_whole_file(copy)};
  };
  const std::string& new_name = words[words.size() == 9 ? 7 : 0];
  report.compare(file(words[0], words[1]), file(new_name, words[4]), new_name != words[0]);
}

/// An artifact or a directory, at one revision.
class Tree {
 public:
  Tree(Client& client, Client::Query query) : client_(client) {
    query["recursive"] = "true";
    client.list(std::move(query), [&](const Json& page) {
      top = version_of_entry(page.object("entry"));
      is_directory = page.object("entry").text("kind") == "directory";
      for (const Json& entry : page.objects("entries")) {
        const Version version = version_of_entry(entry);
        if (entry.text("kind") != "directory")
          files[version.path.key().substr(top.path.is_root() ? 0 : top.path.key().size())] = version;
      }
    });
  }

  File read(const Version& version) const {
    const std::string& path = version.path.text();
    return {path, client_.content({{"path", path}, {"revision", std::to_string(version.revision)}}).bytes};
  }

  Version top;
  bool is_directory = false;
  std::map<std::string, Version> files;  ///< By their paths from the top.

 private:
  Client& client_;
};

/// An artifact is known by its id wherever it has moved, and otherwise by its place.
void compare_directories(const Tree& before, const Tree& after, Report& report) {
  std::map<std::int64_t, std::string> old_places;
  for (const auto& [place, version] : before.files) old_places[version.id] = place;
  std::map<std::string, Version> gone = before.files;
  for (const auto& [place, version] : after.files) {
    if (old_places.contains(version.id)) gone.erase(old_places[version.id]);
  }
  for (const auto& [place, version] : after.files) {
    if (const auto old_place = old_places.find(version.id); old_place != old_places.end()) {
      const Version& old = before.files.at(old_place->second);
      if (old.number != version.number)
        report.compare(before.read(old), after.read(version), old_place->second != place);
    } else if (const auto predecessor = gone.extract(place)) {
      report.compare(before.read(predecessor.mapped()), after.read(version));
    } else {
      report.compare({version.path.text()}, after.read(version));
    }
  }
  for (const auto& [place, version] : gone) report.print("deleted", version.path.text());
}

/// Gives an artifact that has moved the path that it had at the older revision.
void follow_moves(Client& client, Client::Query& older, const Client::Query& newer) {
  const auto revision = meta::parse_integer<std::int64_t>(older.contains("revision") ? older.at("revision") : "");
  if (!revision || older.at("path") != newer.at("path")) return;
  for (const Json& commit : client.newest("/history", "commits", newer).items) {
    if (commit.number("revision") > *revision) continue;
    older["path"] = commit.object("change").text("path");
    return;
  }
}

bool is_local(const std::string& operand) {
  return !operand.starts_with('/') || (std::filesystem::exists(operand) && !std::filesystem::is_directory(operand));
}

File read_local(const std::string& operand) {
  File file{operand, engine::read_whole_file(operand)};
  if (!file.bytes) throw UserError("{} does not exist", operand);
  return file;
}

void compare_two(const std::string& before, const std::string& after, const Arguments& arguments, Report& report) {
  if (is_local(before) && is_local(after)) return report.compare(read_local(before), read_local(after));
  Client client = connect(arguments);
  if (is_local(before) || is_local(after)) {
    const auto read = [&](const std::string& operand) {
      if (is_local(operand)) return read_local(operand);
      meta::Catalog::Artifact artifact = client.content(Place(operand).query(arguments));
      return File{artifact.path.text(), std::move(artifact.bytes)};
    };
    return report.compare(read(before), read(after));
  }
  Client::Query older_query = Place(before).query(arguments);
  const Client::Query newer_query = Place(after).query(arguments);
  const Tree newer(client, newer_query);
  if (!newer.is_directory) follow_moves(client, older_query, newer_query);
  const Tree older(client, older_query);
  if (older.is_directory != newer.is_directory) throw UserError("one is a directory, and the other is not");
  if (older.is_directory) return compare_directories(older, newer, report);
  report.compare(older.read(older.top), newer.read(newer.top),
                 older.top.id == newer.top.id && older.top.path.text() != newer.top.path.text());
}

int run(const Arguments& arguments) {
  Report report(arguments);
  const std::vector<std::string>& operands = arguments.operands();
  if (arguments.has("git")) {
    compare_for_git(operands, report);
  } else if (operands.size() == 2) {
    compare_two(operands[0], operands[1], arguments, report);
  } else if (operands.size() == 1 && !is_local(operands[0]) &&
             Place(operands[0]).query(arguments).contains("revision")) {
    compare_two(operands[0], Place(operands[0]).path.text() + "@", arguments, report);
  } else {
    compare_working_folder(arguments, report);
  }
  return report.status();
}

const CommandRegistration registration({
    .name = "diff",
    .operands = "[WHAT]...",
    .summary = "Show what has changed, in steps, hops and settings",
    .details = "  samovar diff [FILE]                  your changes in the working folder\n"
               "  samovar diff /sales@4 /sales@9       two revisions of an artifact or a directory\n"
               "  samovar diff /sales@4                from that revision to the newest\n"
               "  samovar diff old.ktr new.ktr         two files, with no server\n\n"
               "For Git: git config diff.samovar.command 'samovar diff --git --'",
    .options = {{"exit-code", '\0', "", "Exit with 1 if anything differs"},
                {"git", '\0', "", "Take the arguments that Git gives a diff driver"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
