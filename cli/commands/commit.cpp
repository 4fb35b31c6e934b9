#include <algorithm>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/terminal.h"
#include "cli/working/spoon.h"
#include "cli/working/update.h"

namespace samovar::cli {
namespace {

using State = Local::State;

/// How often others may get in between reading the server's state and committing.
constexpr int max_attempts = 50;

/// The changes that a folder's files make to a scope that they are up to date with.
class Shipment {
 public:
  Shipment(WorkingFolder& folder, const Scope& scope, const std::vector<Local>& locals)
      : folder_(folder), paths_(scope.paths) {
    for (const Local& local : locals) {
      if (local.state == State::deleted && !local.is_directory) drop("delete", local.tracked->base);
    }
    for (const Local& local : locals) {
      if (local.state != State::deleted) add(local, scope);
    }
    // The deepest first, and none in which something is left.
    for (std::size_t index = locals.size(); index-- > 0;) {
      if (locals[index].state == State::deleted && locals[index].is_directory) drop_directory(locals[index].name);
    }
  }

  void write(const Client::RecordSink& sink) const {
    for (const Record& record : records_) sink(record.change, record.bytes);
  }

  /// Makes what was sent the base of each file, so that only what the server added is left to merge.
  void note_committed(const Scope& scope) const {
    for (const Record& record : records_) {
      const Version* version = record.bytes ? scope.find(meta::Path(record.change.text("path"))) : nullptr;
      if (version == nullptr) continue;
      folder_.store(*version, *record.bytes);
      if (version->name != record.local.name && meta::Path(version->name) != meta::Path(record.local.name)) {
        std::filesystem::rename(folder_.root() / record.local.name, folder_.root() / version->name);
      }
      Tracked& file = record.local.tracked != nullptr ? *record.local.tracked : folder_.files.emplace_back();
      file = {*version};
      if (!folder_.is_taken(version->name)) file.base.name = record.local.name;
    }
    for (const std::string& name : dropped_directories_) {
      folder_.directories.erase(name);
      if (scope.directories.contains(name)) std::filesystem::create_directories(folder_.root() / name);
    }
    for (const std::string& name : scope.directories) {
      if (folder_.is_taken(name)) folder_.directories.insert(name);
    }
  }

 private:
  struct Record {
    Json change;
    std::optional<std::string> bytes;
    Local local;
  };

  Json& drop(std::string_view action, const Version& base) {
    paths_.erase(base.path);
    return records_.emplace_back(Record{change(action, base.path).set_number("base", base.revision)}).change;
  }

  void drop_directory(const std::string& name) {
    const meta::Path path(name);
    dropped_directories_.push_back(name);
    // No name sorts before a space.
    const auto first_inside = paths_.lower_bound(path / " ");
    if ((first_inside == paths_.end() || !first_inside->is_within(path)) && paths_.erase(path) > 0) {
      records_.push_back({change("delete", path)});
    } else {
      paths_.insert(path);
    }
  }

  meta::Path destination_of(const Local& local) const {
    if (local.tracked != nullptr && !local.is_moved()) return local.tracked->base.path;
    const bool is_at_root = local.name.find('/') == std::string::npos;
    if (local.is_moved() && is_at_root && belongs_at_root(local.tracked->base.path.kind())) {
      return local.tracked->base.path.parent() / local.name;
    }
    return *folder_.path_of(local.name, local.is_directory);
  }

  /// A new connection goes to the folder's root, wherever it was made.
  void refuse_clash(const Local& local, const meta::Path& path, const Scope& scope) {
    if (!belongs_at_root(path.kind()) || (local.tracked != nullptr && !local.is_moved())) return;
    const std::string name(path.name());
    const bool is_taken =
        (name != local.name && folder_.is_taken(name)) || std::ranges::any_of(scope.files, [&](const auto& file) {
          const bool is_itself = local.tracked != nullptr && file.first == local.tracked->base.path;
          return !is_itself && meta::Path(file.second.name) == meta::Path(name);
        });
    if (is_taken || !new_at_root_.emplace(name).second) {
      throw UserError("{} has the name of another {} of this folder: rename it", local.name,
                      meta::name_of(path.kind()));
    }
  }

  void add(const Local& local, const Scope& scope) {
    const meta::Path path = destination_of(local);
    if (local.is_directory) return records_.push_back({change("mkdir", path)});
    refuse_clash(local, path, scope);
    const Version base = local.tracked != nullptr ? local.tracked->base : Version();
    if (local.is_moved()) drop("move", base).set_text("to", path.text());
    paths_.insert(path);
    if (local.is_moved() && local.state <= State::resaved) return;

    std::optional<std::string> bytes = folder_.read(local.name);
    if (!bytes) throw UserError("{} is gone", local.name);
    if (path.kind() != meta::Kind::file) {
      bytes = SpoonFile(folder_, local.name, *bytes).without_borrowed_placeholders(folder_.stored(base));
    }
    Json put = change("put", path).set_text("source", local.name);
    if (!local.is_moved()) put.set_number("base", base.revision);
    records_.push_back({put, std::move(bytes), local});
  }

  WorkingFolder& folder_;
  std::set<meta::Path> paths_;  ///< As they will be.
  std::set<meta::Path> new_at_root_;
  std::vector<Record> records_;
  std::vector<std::string> dropped_directories_;
};

Selection select(WorkingFolder& folder, const Arguments& arguments) {
  const std::vector<Local> locals = survey(folder);
  Selection selection(folder, arguments.operands(), locals);
  for (const Local& local : locals) {
    if (local.state != State::ignored || !selection.has(local)) continue;
    fmt::print(stderr, "left out: {}: {}\n", printable(local.name), printable(local.remark));
  }
  return selection;
}

/// The server rewrites the callers of what moves, and may write a copy into its shared connection.
void take_side_effects(WorkingFolder& folder, Client& client, const Scope& scope, const Json& reply,
                       const Arguments& arguments) {
  std::set<meta::Path> changed;
  for (const Json& each : reply.objects("changes")) changed.emplace(each.text(each.has("from") ? "from" : "path"));
  std::vector<Outcome> outcomes = update_files(folder, client, scope, [&](const Local& local) {
    return local.tracked != nullptr && changed.contains(local.tracked->base.path);
  });
  std::erase_if(outcomes, [](const Outcome& outcome) { return !outcome.is_conflict(); });
  print_outcomes(outcomes, arguments);
}

int run(const Arguments& arguments) {
  if (arguments.value("message").value_or("").empty()) throw UsageError("say why, with -m MESSAGE");
  const Json heading = commit_heading(arguments, "");
  WorkingFolder folder = WorkingFolder::open();
  Selection selection = select(folder, arguments);
  const auto is_wanted = [&](const Local& local) {
    return (local.has_work() && selection.has(local)) || (local.state == State::resaved && selection.names(local));
  };
  Client client = connect(folder, arguments);
  for (int attempt = 1;; ++attempt) {
    const Scope scope(client, {{"path", folder.directory.text()}});
    const std::vector<Outcome> outcomes = update_files(folder, client, scope, is_wanted);
    if (const int conflicts = print_outcomes(outcomes, arguments); conflicts > 0) {
      throw UserError("nothing was committed: conflicts in {}; see 'samovar resolve --help'",
                      counted(conflicts, "file"));
    }
    for (const Outcome& outcome : outcomes) {
      if (!outcome.from.empty()) selection.add(outcome.name);
    }
    std::vector<Local> locals = survey(folder);
    std::erase_if(locals, std::not_fn(is_wanted));
    if (locals.empty()) {
      report_commit(Json().set_number("revision", scope.revision).set_objects("changes", {}), arguments);
      return 0;
    }
    const Shipment shipment(folder, scope, locals);
    Json reply;
    try {
      reply = client.commit(heading, [&](const Client::RecordSink& sink) { shipment.write(sink); });
    } catch (const ServerError& error) {
      const bool was_overtaken = error.has_problem("stale") && client.get("/head").number("revision") > scope.revision;
      if (!was_overtaken || attempt == max_attempts) throw UserError("{}{}", error.what(), ways_past(error));
      continue;
    }
    report_commit(reply, arguments);
    const Scope committed(client,
                          {{"path", folder.directory.text()}, {"revision", std::to_string(reply.number("revision"))}});
    shipment.note_committed(committed);
    take_side_effects(folder, client, committed, reply, arguments);
    return 0;
  }
}

const CommandRegistration registration({
    .name = "commit",
    .operands = "[FILE]...",
    .summary = "Commit the changes of the working folder, all or none",
    .details =
        "New, deleted and moved files count too. What others have changed in the same files is merged first; if that\n"
        "leaves a conflict, nothing is committed.",
    .options = {message_option, binding_option, dangling_option, json_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
