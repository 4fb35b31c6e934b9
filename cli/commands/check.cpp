#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "cli/client/server_catalog.h"
#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/program/verdict.h"
#include "cli/repository/redirections.h"
#include "cli/terminal.h"
#include "engine/catalogs/folder_catalog.h"
#include "engine/catalogs/kettle_home.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;
using engine::Problem;

/// A transformation or job to check.
struct Subject {
  std::string shown;
  engine::Location location;
  std::shared_ptr<const meta::Catalog> repository;
};

void find_documents(const fs::path& folder, std::vector<fs::path>& found) {
  std::error_code error;
  const fs::directory_iterator files(folder, error);
  if (error) throw UserError("cannot read {}: {}", folder.string(), error.message());
  for (const fs::directory_entry& file : files) {
    const std::string ending = file.path().extension();
    if (file.path().filename().string().starts_with('.')) continue;
    if (file.is_directory(error)) {
      if (!file.is_symlink()) find_documents(file, found);
    } else if (meta::equal_ignoring_ascii_case(ending, ".ktr") || meta::equal_ignoring_ascii_case(ending, ".kjb")) {
      if (!file.is_other(error)) found.push_back(file);
    }
  }
}

void add_documents(const std::shared_ptr<const meta::Catalog>& repository, const meta::Path& path,
                   std::string_view prefix, std::vector<Subject>& found) {
  const auto entries = repository->list(path);
  if (!entries) {
    found.push_back({fmt::format("{}{}", prefix, path.text()), engine::Location::of(path), repository});
    return;
  }
  for (const meta::Catalog::Entry& entry : *entries) {
    if (entry.is_directory) {
      add_documents(repository, entry.path, prefix, found);
    } else if (entry.path.is_runnable()) {
      found.push_back({fmt::format("{}{}", prefix, entry.path.text()), engine::Location::of(entry.path), repository});
    }
  }
}

void add_operand(const std::string& name, const Arguments& arguments, engine::Variables& variables,
                 std::vector<Subject>& found) {
  std::error_code ignored;
  const bool names_server = arguments.has(repo_option.name);
  if (names_server || name == "/" || (name.starts_with('/') && !fs::exists(name, ignored))) {
    if (const std::optional<Access> access = find_access(arguments.value(repo_option.name).value_or(""))) {
      const Place place(name);
      const std::shared_ptr<const engine::ReleaseCatalog> server(
          samovar_open_server_catalog(*access, {place.path, place.written_revision(), true}));
      for (const auto& [variable, value] : server->release().variables) variables.set(variable, value);
      add_documents(server, place.path, "", found);
      return;
    }
    if (names_server) throw UserError("--repo names no login and no URL");
  }
  if (fs::exists(fs::path(name) / "repository.log", ignored)) {
    add_documents(std::make_shared<engine::FolderCatalog>(name), meta::Path("/"),
                  name.substr(0, name.find_last_not_of('/') + 1), found);
    return;
  }
  std::vector<fs::path> files;
  if (fs::is_directory(name, ignored)) {
    find_documents(name, files);
  } else {
    files.emplace_back(name);
  }
  for (const fs::path& file : files) found.push_back({file, {fs::absolute(file).lexically_normal()}});
}

std::vector<Json> as_json(const std::vector<Problem>& list, std::string_view text_member, bool are_problems) {
  std::vector<Json> items;
  for (const Problem& each : list) {
    Json& item = items.emplace_back();
    if (each.line > 0) item.set_number("line", each.line);
    if (!each.node.empty()) item.set_text("node", each.node);
    item.set_text(text_member, each.message);
    if (are_problems) item.set_flag("unsupported", each.unsupported).set_text("subject", each.subject);
  }
  return items;
}

void print_json(const Subject& subject, const Verdict& verdict) {
  fmt::print("{}\n", Json()
                         .set_text("path", subject.shown)
                         .set_flag("supported", verdict.is_supported())
                         .set_objects("problems", as_json(verdict.problems, "message", true))
                         .set_objects("absolute_paths", as_json(verdict.absolute_paths, "path", false))
                         .set_objects("differences", as_json(verdict.differences, "message", false))
                         .dump());
}

void print_lines(const Subject& subject, const std::vector<Problem>& list, std::string_view label) {
  for (const Problem& each : list) {
    // What the parser says starts with the file and line already.
    const bool has_place = each.node.empty() && each.message.starts_with(subject.location.shown());
    const std::string place = each.line > 0 ? fmt::format("{}:{}: ", subject.shown, each.line) : subject.shown + ": ";
    const std::string node = each.node.empty() ? "" : fmt::format("'{}': ", each.node);
    fmt::print("{}\n", printable(fmt::format("{}{}{}{}", has_place ? "" : place, node, label, each.message)));
  }
}

/// Counts findings by their subjects.
class Tally {
 public:
  void add(const Problem& finding, std::size_t file) {
    Count& count = counts_[finding.subject];
    ++count.uses;
    count.files.insert(file);
  }

  void print(std::string_view heading) const {
    if (counts_.empty()) return;
    std::multimap<std::size_t, std::string, std::greater<>> lines;
    for (const auto& [subject, count] : counts_) {
      lines.emplace(count.files.size(), fmt::format("{:6} in {:<11} {}", count.uses,
                                                    counted(std::ssize(count.files), "file"), printable(subject)));
    }
    fmt::print("\n{}:\n", heading);
    for (const auto& [files, line] : lines) fmt::print("{}\n", line);
  }

 private:
  struct Count {
    std::int64_t uses = 0;
    std::set<std::size_t> files;
  };

  std::map<std::string, Count> counts_;
};

class Summary {
 public:
  void add(const Verdict& verdict) {
    ++files_;
    if (!verdict.problems.empty()) ++troubled_;
    if (!verdict.is_supported()) ++(verdict.is_readable ? unsupported_ : unreadable_);
    for (const Problem& each : verdict.problems) (each.unsupported ? lacks_ : faults_).add(each, files_);
    for (const Problem& each : verdict.absolute_paths) paths_.add(each, files_);
    for (const Problem& each : verdict.differences) differences_.add(each, files_);
  }

  bool has_problems() const { return troubled_ > 0; }

  void print() const {
    lacks_.print("Not supported");
    faults_.print("To put right");
    paths_.print("Absolute paths, which --path-map can redirect");
    differences_.print("Results that may differ from Kettle's on purpose (docs/kettle-differences.md)");
    fmt::print("\nChecked {}: {}.\n", counted(static_cast<std::int64_t>(files_), "file"),
               has_problems() ? fmt::format("{} with problems", troubled_) : "no problems");
    if (!has_problems()) return;
    const auto line = [&](std::size_t count, std::string_view text) {
      if (count > 0) fmt::print("{:6} {:3}%  {}\n", count, 100 * count / files_, text);
    };
    line(files_ - troubled_, "ready to run");
    line(troubled_ - unsupported_ - unreadable_, "supported, with something to put right");
    line(unsupported_, "in need of what Samovar lacks");
    line(unreadable_, "malformed or unreadable");
  }

 private:
  std::size_t files_ = 0;
  std::size_t troubled_ = 0;
  std::size_t unsupported_ = 0;
  std::size_t unreadable_ = 0;
  Tally lacks_;
  Tally faults_;
  Tally paths_;
  Tally differences_;
};

int run(const Arguments& arguments) {
  engine::Variables variables = engine::startup_variables();
  std::vector<Subject> subjects;
  for (const std::string& name : arguments.operands()) add_operand(name, arguments, variables, subjects);
  if (subjects.empty()) throw UserError("there is no .ktr or .kjb file to check");
  std::ranges::sort(subjects, {}, &Subject::shown);
  Redirections{arguments.value("path-map").value_or(""), arguments.value("connection").value_or("")}.apply(variables);

  Summary summary;
  for (const Subject& subject : subjects) {
    const Verdict verdict = judge(subject.location, variables, subject.repository.get());
    summary.add(verdict);
    if (arguments.has("json")) {
      print_json(subject, verdict);
      continue;
    }
    print_lines(subject, verdict.problems, "");
    if (!arguments.has("all") && subjects.size() > 1) continue;
    print_lines(subject, verdict.absolute_paths, "absolute path: ");
    print_lines(subject, verdict.differences, "differs from Kettle: ");
  }
  if (!arguments.has("json")) summary.print();
  return summary.has_problems() ? 1 : 0;
}

const CommandRegistration registration({
    .name = "check",
    .operands = "FILE|FOLDER|PATH[@REV]...",
    .summary = "Say whether transformations and jobs would run, without running them",
    .details =
        "Finds malformed files; unsupported types, settings, databases and Java classes; missing fields, callees\n"
        "and connections; absolute paths; and results that differ from Kettle's on purpose. It opens none of\n"
        "their connections, and needs a server only for a PATH in it, which is / or one that this machine lacks,\n"
        "or any with --repo. Exits with 1 if it finds a problem.",
    .options = {{"path-map", '\0', "FROM=TO;...", "Redirect folders, as a run would"},
                {"connection", '\0', "NAME=WITH;...", "Replace connections, as a run would"},
                {"all", 'a', "", "List each absolute path and difference, as for a single file"},
                json_option,
                repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
