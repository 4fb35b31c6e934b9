#include "repo-server/carte/services.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "engine/files/archives.h"
#include "engine/text/hex.h"
#include "meta/document.h"
#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/store/snapshot.h"

namespace samovar::carte {
namespace {

using meta::Kind;
using runs::Run;
using store::Connection;

constexpr std::size_t max_posted_bytes = std::size_t{8} << 20;

std::string_view noun_of(Kind kind) { return kind == Kind::job ? "Job" : "Transformation"; }
std::string_view ending_of(Kind kind) { return kind == Kind::job ? ".kjb" : ".ktr"; }

meta::Path path_of(std::string name, Kind kind) {
  if (!name.ends_with(ending_of(kind))) name += ending_of(kind);
  return meta::Path(name);
}

/// The run that a client means, under the number by which it knows it.
struct Found {
  std::string id() const { return id_of(known_as); }
  std::string_view name() const { return run.path.stem(); }

  runs::RunId known_as = 0;
  Run run;
};

/// Nothing if it has been removed.
std::optional<runs::RunId> latest_of(const Call& call, runs::RunId id) {
  const store::Rows rows =
      call.queue.repository().database().query("select latest_id, removed from sv_carte where run_id = ?", {id});
  return rows.empty() ? id : rows.front().integer(1) != 0 ? std::nullopt : std::optional(rows.front().integer(0));
}

void note(const Call& call, runs::RunId id, runs::RunId latest, bool is_removed) {
  call.queue.repository().transact([&](store::Transaction& transaction) {
    transaction.sql().query("delete from sv_carte where run_id = ?", {id});
    transaction.sql().query("insert into sv_carte (run_id, latest_id, removed) values (?, ?, ?)",
                            {id, latest, static_cast<std::int64_t>(is_removed)});
  });
}

std::optional<Found> find_by_name(const Call& call, const std::string& name) {
  for (runs::Filter filter{.limit = 20};; filter.limit = 1000) {
    const std::vector<Run> page = call.queue.list(call.caller, filter);
    for (const Run& run : page) {
      filter.before = run.id;
      if (run.path.kind() == call.kind && meta::name_key(run.path.stem()) == meta::name_key(name) &&
          latest_of(call, run.id))
        return Found{run.id, run};
    }
    if (std::ssize(page) < filter.limit) return std::nullopt;
  }
}

std::optional<Found> find_by_id(const Call& call, std::string_view id) {
  runs::RunId number = 0;
  std::from_chars(id.data() + id.rfind('-') + 1, id.data() + id.size(), number);
  const std::optional<runs::RunId> latest = id == id_of(number) ? latest_of(call, number) : std::nullopt;
  try {
    return latest ? std::optional(Found{number, call.queue.find(call.caller, *latest)}) : std::nullopt;
  } catch (const store::Refusal&) {
    return std::nullopt;
  }
}

Found find(const Call& call) {
  const std::string name = call.parameter("name");
  const std::optional<Found> found =
      call.parameter("id").empty() ? find_by_name(call, name) : find_by_id(call, call.parameter("id"));
  if (found && found->run.path.kind() == call.kind) return *found;
  throw UserError("The specified {} [{}] could not be found", meta::name_of(call.kind), name.empty() ? "null" : name);
}

std::string whole_log(const Call& call, runs::RunId id) {
  std::string log;
  call.queue.repository().database().read([&](Connection& sql) {
    for (std::string piece; !(piece = runs::read_log(sql, id, std::ssize(log))).empty();) log += piece;
  });
  return log;
}

bool declares(const meta::Document& document, std::string_view name) {
  const std::vector<meta::Parameter> parameters = document.parameters();
  return std::ranges::find(parameters, name, &meta::Parameter::name) != parameters.end();
}

Run submit_named(const Call& call, bool is_in_repository) {
  const std::string key = call.kind == Kind::job ? "job" : "trans";
  const std::string name = call.parameter(key);
  if (name.empty()) throw UserError("the parameter '{}' is missing", key);
  runs::Request request{
      .path = path_of(is_in_repository ? name : std::filesystem::path(name).stem().string(), call.kind),
      .origin = "Carte"};
  if (!call.parameter("level").empty()) request.log_level = call.parameter("level");
  std::optional<meta::Document> document;
  if (is_in_repository) {
    document.emplace(store::Snapshot(call.queue.repository(), call.caller).read(request.path, false).bytes,
                     request.path.text());
  } else {
    request.inputs.push_back({"file", "", name});
  }
  for (const auto& [given, value] : call.parameters) {
    if (given == key || given == "rep" || given == "user" || given == "pass" || given == "level" || given == "xml")
      continue;
    if (!document || declares(*document, given)) request.inputs.push_back({"parameter", given, value});
    if (!document || !declares(*document, given)) request.inputs.push_back({"variable", given, value});
  }
  return call.queue.submit(call.caller, request);
}

void run_named(const Call& call) {
  call.reply_ok(fmt::format("{} started", noun_of(call.kind)), id_of(submit_named(call, true).id));
}

void execute_job(const Call& call) {
  call.reply_ok("Job started", id_of(submit_named(call, !call.parameter("rep").empty()).id));
}

void execute_transformation(const Call& call) {
  Run run = submit_named(call, !call.parameter("rep").empty());
  while (!run.has_ended() && !call.is_stopping)
    run = call.queue.wait(call.caller, run.id, store::forever, std::chrono::seconds(1));
  if (run.state == runs::state::succeeded) return call.reply("");
  const std::string log = whole_log(call, run.id);
  constexpr std::size_t shown_bytes = 4000;
  const std::string_view end =
      std::string_view(log).substr(log.size() > shown_bytes ? log.find('\n', log.size() - shown_bytes) + 1 : 0);
  const std::string what = run.has_ended() ? fmt::format("{}. {}", state_of(run), run.cause)
                                           : "The server is stopping, and the run goes on.";
  call.reply(web_result("ERROR", fmt::format("{}\n{}", what, end), id_of(run.id)), 500);
}

/// Queues a posted document, to wait until it is started. It counts as standing at the place that it names.
Run enrol(const Call& call, const meta::Document& document, const meta::Element& configuration, runs::Input source) {
  const std::string_view name = document.name().empty() ? "null" : document.name();
  std::string file = fmt::format("{}{}", name, ending_of(document.kind()));
  std::ranges::replace(file, '/', '_');
  runs::Request request{.path = meta::Path(fmt::format("/{}/{}", document.info().text_at("directory"), file)),
                        .inputs = {std::move(source)},
                        .origin = "Carte, posted"};
  if (!configuration.text_at("log_level").empty()) request.log_level = configuration.text_at("log_level");
  if (!configuration.text_at("start_copy_name").empty())
    throw UserError("starting a job at a chosen entry is not supported");
  for (const std::string kind : {"parameter", "variable", "argument"}) {
    for (const meta::Element* given : configuration.find_all(fmt::format("{0}s/{0}", kind))) {
      const std::string key(given->text_at("name"));
      if (!key.starts_with("Internal.")) request.inputs.push_back({kind, key, std::string(given->text_at("value"))});
    }
  }
  std::ranges::stable_sort(request.inputs, {},
                           [](const runs::Input& input) { return std::tie(input.kind, input.name); });
  Run run = call.queue.prepare(call.caller, request);
  run.wanted = runs::wish::pause;
  run.cause = registered;
  call.queue.repository().transact(
      [&](store::Transaction& transaction) { call.queue.insert(transaction, call.caller, run, request.inputs); });
  call.queue.changed(run);
  return run;
}

void register_document(const Call& call) {
  const meta::XmlDocument xml(call.exchange.read_body(max_posted_bytes), "the request");
  const std::string kind(meta::name_of(call.kind));
  const meta::Element* element = xml.root().find(kind);
  if (element == nullptr) throw UserError("the request must be a <{0}_configuration> with a <{0}> in it", kind);
  const std::string text(xml.text(element->outer));
  const meta::Element* configuration = xml.root().find(kind + "_execution_configuration");
  const Run run = enrol(call, meta::Document(text, "the posted " + kind),
                        configuration != nullptr ? *configuration : meta::Element(), {"document", "", text});
  call.reply_ok(fmt::format("{} '{}' was added to {} with id {}", noun_of(call.kind), run.path.stem(),
                            call.kind == Kind::job ? "the list" : "Carte", id_of(run.id)),
                id_of(run.id));
}

void register_package(const Call& call) {
  const std::string bytes = call.exchange.read_body(max_posted_bytes / 2);
  const engine::ZipArchive archive(engine::store_of(bytes), "the package");
  const auto read = [&](const std::string& name) {
    const engine::ZipArchive::Member* member = archive.find(name);
    if (member == nullptr) throw UserError("the package has no {}", name);
    return archive.open(*member)->read_all(name, meta::max_document_bytes);
  };
  const std::string main = call.parameter("load");
  const meta::Document document(read(main), main);
  const meta::XmlDocument configuration(read("__job_execution_configuration__.xml"), "its configuration");
  call.reply_ok(main, id_of(enrol(call, document, configuration.root(), {"package", main, engine::in_hex(bytes)}).id));
}

Found start(const Call& call) {
  Found found = find(call);
  if (found.run.has_ended()) {
    note(call, found.known_as, call.queue.repeat(call.caller, found.run.id, "").id, false);
  } else if (found.run.cause == registered) {
    call.queue.steer(call.caller, found.run.id, runs::wish::go_on);
  } else {
    throw UserError("{} [{}] is running already", noun_of(call.kind), found.name());
  }
  return found;
}

void start_and_say(const Call& call) {
  const Found found = start(call);
  call.reply_ok(fmt::format("{} [{}] was started.", noun_of(call.kind), found.name()),
                call.kind == Kind::job ? found.id() : "");
}

/// Steps are prepared when the run starts, and nothing is held after it.
void only_find(const Call& call) {
  find(call);
  call.reply_ok();
}

void pause(const Call& call) {
  const Found found = find(call);
  const bool is_paused = found.run.wanted == runs::wish::pause;
  if (found.run.cause == registered) throw UserError("Transformation [{}] has not been started", found.name());
  call.queue.steer(call.caller, found.run.id, is_paused ? runs::wish::go_on : runs::wish::pause);
  call.reply_ok(fmt::format("Transformation [{}] : {} requested.", found.name(), is_paused ? "resume" : "pause"));
}

Found stop(const Call& call) {
  Found found = find(call);
  call.caller.access.in(found.run.revision).require(auth::Right::run, found.run.path);
  try {
    call.queue.steer(call.caller, found.run.id, runs::wish::stop);
  } catch (const store::Refusal& refusal) {
    if (refusal.reason != store::Reason::conflict) throw;
  }
  return found;
}

void stop_and_say(const Call& call) {
  call.reply_ok(fmt::format("{} [{}] stop requested.", noun_of(call.kind), stop(call).name()));
}

void remove(const Call& call) {
  const Found found = stop(call);
  for (const runs::RunId id : {found.known_as, found.run.id}) note(call, id, id, true);
  call.reply_ok();
}

void status_of_run(const Call& call) {
  const Found found = find(call);
  // The state is read first, so that one which has ended comes with the whole log.
  const runs::Details details = call.queue.details(call.caller, found.run.id);
  call.reply(run_status(details, found.id(), whole_log(call, found.run.id),
                        meta::parse_integer<std::int64_t>(call.parameter("from")).value_or(0)));
}

void status_of_server(const Call& call) {
  std::vector<Run> runs = call.queue.list(call.caller, {.limit = 200});
  std::erase_if(runs, [&](const Run& run) { return latest_of(call, run.id) != run.id; });
  call.reply(server_status(runs));
}

constexpr Kind transformation = Kind::transformation;
constexpr auto all_services = std::to_array<Service>({
    {"status", Kind::job, status_of_server, true},
    {"transStatus", transformation, status_of_run, true},
    {"jobStatus", Kind::job, status_of_run, true},
    {"executeTrans", transformation, execute_transformation},
    {"executeJob", Kind::job, execute_job},
    {"runTrans", transformation, run_named},
    {"runJob", Kind::job, run_named},
    {"registerTrans", transformation, register_document},
    {"addTrans", transformation, register_document},
    {"registerJob", Kind::job, register_document},
    {"addJob", Kind::job, register_document},
    {"registerPackage", Kind::job, register_package},
    {"prepareExec", transformation, only_find},
    {"startExec", transformation,
     [](const Call& call) {
       start(call);
       call.reply_ok();
     }},
    {"startTrans", transformation, start_and_say},
    {"startJob", Kind::job, start_and_say},
    {"pauseTrans", transformation, pause},
    {"stopTrans", transformation, stop_and_say},
    {"stopJob", Kind::job, stop_and_say},
    {"cleanupTrans", transformation, only_find},
    {"removeTrans", transformation, remove},
    {"removeJob", Kind::job, remove},
});

}  // namespace

std::span<const Service> services() { return all_services; }

}  // namespace samovar::carte
