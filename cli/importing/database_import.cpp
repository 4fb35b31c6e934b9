#include "cli/importing/database_import.h"

#include "cli/importing/earlier_imports.h"
#include "cli/importing/kettle_users.h"
#include "cli/importing/relocation.h"
#include "cli/importing/remark.h"
#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "cli/working/changes.h"
#include "cli/working/choices.h"
#include "engine/catalogs/database_catalog.h"
#include "engine/runtime/registry.h"
#include "meta/retarget.h"

namespace samovar::cli {
namespace {

using Trace = EarlierImports::Trace;

constexpr std::string_view scheme = "kettle:";

class Import {
 public:
  Import(const engine::KettleRepository& repository, meta::Path destination, const Arguments& arguments)
      : arguments_(arguments),
        choices_(arguments),
        name_(repository.name),
        destination_(std::move(destination)),
        client_(connect(arguments)),
        source_(repository, engine::startup_variables(), engine::KettleTables::Fetch::whole_tables,
                [](const std::string& text) { remark("warning", text); }),
        mark_(fmt::format("\n\nImported into {} from the Kettle repository created {}", destination_.text(),
                          source_.created().empty() ? "as " + name_ : source_.created())) {}

  void run() {
    read_source();
    compare();
    // On their own, so that the calls which the server rewrites count as edits made here.
    if (const std::vector<Put> moves = moves_in_kettle(); !moves.empty()) {
      commit(Json().set_text("message", fmt::format("Follow the moves in {}{}", scheme, name_)), moves);
      compare();
    }
    commit_contents();
    commit_deletions();
    import_users(source_, destination_, client_, here_->empty());
    if (conflicts_ == 0) return;
    throw UserError("{} left as before: edit either side, or import again with --ours or --theirs",
                    counted(conflicts_, "conflicting file"));
  }

 private:
  /// A change, with the bytes of a put.
  using Put = std::pair<Json, std::optional<std::string>>;

  struct Incoming {
    KettleVersion version;
    const Trace* trace = nullptr;
  };

  void read_source() {
    const engine::KettleObjects& objects = source_.objects();
    for (const std::string& problem : objects.problems()) remark("warning", problem);
    wrecked_ = source_.orphans();
    for (const auto& [kind, id] : wrecked_) {
      remark("left out", fmt::format("the parts of a {} with id {}, which is itself lost", meta::name_of(kind), id));
    }
    Relocation relocation{.destination = destination_, .is_whole_repository = true};
    for (const auto& [path, object] : objects.all()) relocation.contents.insert(path);
    for (const auto& [path, object] : objects.all()) {
      try {
        std::optional<meta::Catalog::Artifact> artifact = source_.read(path);
        if (!artifact) continue;
        KettleVersion version(object.id, relocation.apply(std::move(artifact->bytes), path), path, destination_);
        incoming_.emplace(destination_ / path.text(), Incoming{std::move(version)});
      } catch (const UserError& error) {
        remark("left out", error.what());
        wrecked_.emplace(path.kind(), object.id);
      }
    }
  }

  /// Finds the artifact that each object became: by the place that it had in Kettle, or else by its id.
  void compare() {
    here_ = std::make_unique<EarlierImports>(client_, destination_, mark_);
    std::set<meta::Path> paths;
    std::map<meta::Path, Incoming*> by_place;
    std::multimap<std::int64_t, Incoming*> by_id;
    for (auto& [path, incoming] : incoming_) {
      incoming.trace = nullptr;
      paths.insert(path);
      by_place.emplace(incoming.version.place, &incoming);
      by_id.emplace(incoming.version.id, &incoming);
    }
    traces_ = here_->traces(paths);
    gone_.clear();
    for (const Trace& trace : traces_) {
      const auto found = by_place.find(trace.base.place);
      const bool is_free = found != by_place.end() && found->second->trace == nullptr;
      if (is_free && (trace.bytes || trace.base.is_same_object(found->second->version))) {
        found->second->trace = &trace;
      } else if (trace.bytes) {
        gone_.push_back(&trace);
      }
    }
    std::erase_if(gone_, [&](const Trace* trace) {
      for (auto [next, end] = by_id.equal_range(trace->base.id); next != end; ++next) {
        if (next->second->trace != nullptr || !trace->base.is_same_object(next->second->version)) continue;
        next->second->trace = trace;
        return true;
      }
      return wrecked_.contains({trace->path.kind(), trace->base.id});
    });
  }

  /// What has been moved on both sides stays where it was put here.
  std::vector<Put> moves_in_kettle() const {
    std::vector<Put> moves;
    for (const auto& [path, incoming] : incoming_) {
      const Trace* trace = incoming.trace;
      if (trace == nullptr || !trace->bytes || trace->path != trace->base.place || trace->path == path) continue;
      if (here_->has(path)) {
        remark("warning",
               fmt::format("{} is {} in Kettle now, but that path is taken", trace->path.text(), path.text()));
      } else {
        moves.emplace_back(change("move", trace->path).set_text("to", path.text()), std::nullopt);
      }
    }
    return moves;
  }

  void commit_contents() {
    for (const meta::Path& directory : source_.objects().directories()) {
      const meta::Path path = destination_ / directory.text();
      if (path.is_root() || here_->has(path) || here_->has_had(path)) continue;
      puts_.emplace_back(change("mkdir", path), std::nullopt);
    }
    for (const auto& [path, incoming] : incoming_) take(path, incoming);
    // The server binds to the connections that come with the commit.
    for (const auto& [path, incoming] : incoming_) {
      if (path.kind() == meta::Kind::connection && !written_.empty() && !written_.contains(path) && here_->has(path)) {
        puts_.emplace_back(change("put", path), here_->stored(path));
      }
    }
    Json heading = marked_heading(fmt::format("Import {}{}", scheme, name_));
    heading.set_text("kettle_repository", destination_.text());
    if (!heading.has("connections")) heading.set_text("connections", "shared");
    commit(heading, puts_);
  }

  void take(const meta::Path& wanted, const Incoming& incoming) {
    const auto& [theirs, trace] = incoming;
    if (trace != nullptr && trace->base.bytes == theirs.bytes) return;
    const meta::Path& path = trace != nullptr ? trace->path : wanted;
    const std::optional<std::string> ours = trace != nullptr ? trace->bytes : here_->bytes_at(path);
    std::optional<std::string> result = theirs.bytes;
    if (ours) {
      result = merged(path, trace != nullptr ? std::string_view(trace->base.bytes) : "", *ours, theirs.bytes);
      if (!result) return;
    } else if (trace != nullptr && !arguments_.has("theirs")) {
      if (!arguments_.has("ours")) return conflict(path, "it was deleted here, and has changed in Kettle");
      result.reset();
    }
    if (result) result = following_moves_here(std::move(*result), path);

    std::optional<meta::Path> base_file;
    if (result == theirs.bytes) {
      put(path, theirs.stamped(here_->revision()));
    } else {
      if (result && result != ours) put(path, *result);
      base_file = base_file_of(path);
      put(*base_file, theirs.stamped(here_->revision()));
    }
    if (trace != nullptr && trace->base_file && trace->base_file != base_file) {
      puts_.emplace_back(change("delete", *trace->base_file), std::nullopt);
    }
  }

  /// Nothing if a conflict is left.
  std::optional<std::string> merged(const meta::Path& path, std::string_view base, std::string_view ours,
                                    std::string_view theirs) {
    const meta::NodeTypes& types = engine::Registry::instance();
    const std::string& name = path.text();
    if (ours == base || meta::diff({ours, name}, {theirs, name}, types).empty()) return std::string(theirs);
    meta::Merged result = choices_.merged({base, name}, {ours, name}, {theirs, name});
    if (result.is_resolved()) return std::move(result.bytes);
    conflict(path, "it has changed both here (ours) and in Kettle (theirs)");
    if (!arguments_.has("json")) print_conflicts(result.conflicts);
    return std::nullopt;
  }

  /// A call that is new in Kettle knows nothing of where its callee has been moved here.
  std::string following_moves_here(std::string bytes, const meta::Path& caller) const {
    if (traces_.empty()) return bytes;
    const meta::Document document(bytes, caller.text());
    std::vector<meta::Edit> edits;
    for (const meta::Call& call : meta::find_calls(document, engine::Registry::instance())) {
      const std::optional<meta::Path> path = meta::resolve(call.callee, caller).path;
      const auto callee = path && !here_->has(*path) ? incoming_.find(*path) : incoming_.end();
      if (callee == incoming_.end() || callee->second.trace == nullptr || !callee->second.trace->bytes) continue;
      std::ranges::move(meta::retarget(call, caller, callee->second.trace->path), std::back_inserter(edits));
    }
    return document.xml().edited(std::move(edits));
  }

  /// On their own, so that something that is still needed here does not hold up the rest.
  void commit_deletions() {
    std::vector<Put> deletions;
    for (const Trace* trace : gone_) {
      if (written_.contains(trace->path)) continue;
      if (trace->bytes != trace->base.bytes && !arguments_.has("theirs")) {
        remark("kept", fmt::format("{} is gone from Kettle, but has changed here", trace->path.text()));
        continue;
      }
      deletions.emplace_back(change("delete", trace->path), std::nullopt);
      if (trace->base_file) deletions.emplace_back(change("delete", *trace->base_file), std::nullopt);
    }
    if (deletions.empty()) return;
    try {
      commit(marked_heading(fmt::format("Follow the deletions in {}{}", scheme, name_)), deletions);
    } catch (const ServerError& error) {
      if (!error.has_problem("dangling")) throw;
      fmt::print(stderr, "kept: what is gone from Kettle is still needed here, so {}{}\n", error.what(),
                 ways_past(error));
    }
  }

  void put(const meta::Path& path, std::string bytes) {
    written_.insert(path);
    puts_.emplace_back(change("put", path), std::move(bytes));
  }

  void conflict(const meta::Path& path, std::string_view why) {
    ++conflicts_;
    remark("conflict", fmt::format("{}: {}", path.text(), why));
  }

  Json marked_heading(std::string_view default_message) const {
    Json heading = commit_heading(arguments_, default_message);
    heading.set_text("message", heading.text("message") + mark_);
    return heading;
  }

  void commit(Json heading, const std::vector<Put>& changes) {
    heading.set_number("base", here_->revision());
    const Json reply = client_.commit(heading, [&](const Client::RecordSink& write) {
      for (const auto& [each, bytes] : changes) write(each, bytes);
    });
    report_commit(reply, arguments_);
  }

  const Arguments& arguments_;
  Choices choices_;
  std::string name_;
  meta::Path destination_;
  Client client_;
  engine::DatabaseCatalog source_;
  std::string mark_;
  std::map<meta::Path, Incoming> incoming_;
  std::set<std::pair<meta::Kind, std::int64_t>> wrecked_;
  std::unique_ptr<EarlierImports> here_;
  std::vector<Trace> traces_;
  std::vector<const Trace*> gone_;
  std::vector<Put> puts_;
  std::set<meta::Path> written_;
  int conflicts_ = 0;
};

}  // namespace

std::optional<engine::KettleRepository> database_repository(std::string_view source) {
  auto found = source.starts_with(scheme) ? engine::find_kettle_repository(source.substr(scheme.size())) : std::nullopt;
  return found && found->is_database() ? found : std::nullopt;
}

void import_database_repository(const engine::KettleRepository& repository, const meta::Path& destination,
                                const Arguments& arguments) try {
  Import(repository, destination, arguments).run();
} catch (const ServerError& error) {
  throw UserError("{}{}", error.what(), ways_past(error));
}

}  // namespace samovar::cli
