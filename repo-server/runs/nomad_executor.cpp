#include "repo-server/runs/nomad_executor.h"

#include <array>
#include <functional>
#include <map>

#include "auth/digest.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/files/byte_source.h"
#include "engine/network/network.h"
#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/support/json_reader.h"
#include "repo-server/support/json_writer.h"
#include "repo-server/support/server_log.h"

namespace samovar::runs {
namespace {

/// Nomad needs a figure for a run that has no limit of its own.
constexpr std::int64_t usual_megabytes = 1024;

std::vector<Json> constraints_of(std::string_view list) {
  std::vector<Json> constraints;
  for (const std::string_view item : meta::split(list, ',')) {
    if (item.empty()) continue;
    const std::size_t sign = item.find('=');
    if (sign == std::string_view::npos)
      throw UserError("--nomad-constraints takes ATTRIBUTE=VALUE, such as node.class=etl");
    constraints.push_back(Json()
                              .text("LTarget", fmt::format("${{{}}}", item.substr(0, sign)))
                              .text("Operand", "=")
                              .text("RTarget", item.substr(sign + 1)));
  }
  return constraints;
}

class NomadExecutor final : public Executor {
 public:
  explicit NomadExecutor(NomadSettings settings)
      : settings_(std::move(settings)), constraints_(constraints_of(settings_.constraints)) {
    engine::NetworkOptions options = engine::NetworkOptions::from(engine::startup_variables(), nullptr, {});
    options.call_limit = options.connect_limit = std::chrono::seconds(3);
    http_ = engine::open_http(options);
  }

  void start(const Run& run, const std::string& token) override {
    const std::string id = fmt::format("{}{}-{}", prefix_, run.id, ++started_);
    send("POST", "/v1/jobs", Json().object("Job", job_for(id, run, token)).line());
    jobs_.emplace(id, run.id);
  }

  void kill(RunId run) override {
    for (const auto& [id, owner] : jobs_) {
      if (owner == run) tolerating([&, &job = id] { send("DELETE", "/v1/job/" + job); });
    }
  }

  std::vector<Exit> collect() override {
    std::vector<Exit> exits;
    if (jobs_.empty() || now() < asked_at_ + 1000) return exits;
    tolerating([&] {
      std::map<std::string, RunId> ended = jobs_;
      each_in(send("GET", "/v1/jobs?prefix=" + prefix_), [&](const JsonObject& job) {
        if (job.text("Status") != "dead") ended.erase(job.required_text("ID"));
      });
      for (const auto& [id, run] : ended) {
        exits.push_back(exit_of(id, run));
        jobs_.erase(id);
      }
    });
    asked_at_ = now();
    return exits;
  }

 private:
  Json job_for(const std::string& id, const Run& run, const std::string& token) const {
    const auto one = [](Json item) { return std::array{std::move(item)}; };
    const std::int64_t megabytes = run.limits.megabytes > 0 ? run.limits.megabytes : usual_megabytes;
    const std::array<std::string, 4> words{"-c", R"(exec "$0" worker "$1" <"$NOMAD_SECRETS_DIR/token")",
                                           settings_.program, settings_.worker_url};
    Json task = Json().text("Name", "worker").text("Driver", settings_.driver);
    task.object("Config", Json().text("command", "/bin/sh").array("args", words, std::identity()));
    task.object("Env", Json().text("SAMOVAR_MEMORY_MB", std::to_string(megabytes / 4 * 3 + 1)));
    task.object("Resources", Json().integer("CPU", settings_.megahertz).integer("MemoryMB", megabytes));
    task.array("Templates", one(Json().text("EmbeddedTmpl", token + "\n").text("DestPath", "secrets/token")),
               std::identity());
    Json group = Json().text("Name", "run").array("Tasks", one(task), std::identity());
    group.object("RestartPolicy", Json().integer("Attempts", 0).text("Mode", "fail"));
    group.object("ReschedulePolicy", Json().integer("Attempts", 0).flag("Unlimited", false));
    Json job = Json().text("ID", id).text("Type", "batch").array("Constraints", constraints_, std::identity());
    return job.array("TaskGroups", one(group), std::identity());
  }

  Exit exit_of(const std::string& id, RunId run) {
    const std::string allocations = send("GET", fmt::format("/v1/job/{}/allocations", id));
    std::string status = "gone";
    each_in(allocations,
            [&](const JsonObject& allocation) { status = allocation.text("ClientStatus").value_or(status); });
    return {run, fmt::format("is {} in Nomad, as the job {}", status, id),
            allocations.find(R"("oom_killed":"true")") != std::string::npos};
  }

  std::string send(std::string method, const std::string& resource, std::string body = "") {
    engine::HttpRequest request{.url = settings_.url + resource, .method = std::move(method)};
    if (!settings_.token.empty()) request.headers.push_back({"X-Nomad-Token", settings_.token});
    if (!body.empty()) request.body = engine::store_of(std::move(body));
    engine::HttpResponse response = http_->send(request);
    if (response.status != 200)
      throw UserError("Nomad answers {}: {:.300}", response.status, meta::trimmed(response.body));
    return std::move(response.body);
  }

  static void each_in(std::string_view list, const std::function<void(const JsonObject&)>& visit) {
    JsonObject(fmt::format(R"({{"items":{}}})", list)).each_object("items", visit);
  }

  /// While Nomad is away, workers still report, and the silent ones are still found.
  static void tolerating(const std::function<void()>& call) {
    try {
      call();
    } catch (const std::runtime_error& failure) {
      log_event("nomad", {{"error", failure.what()}});
    }
  }

  NomadSettings settings_;
  std::vector<Json> constraints_;
  std::unique_ptr<engine::HttpClient> http_;
  /// Of this daemon's jobs.
  std::string prefix_ = fmt::format("samovar-{}-", auth::to_hex(auth::random_bytes(4)));
  std::int64_t started_ = 0;
  std::map<std::string, RunId> jobs_;
  std::int64_t asked_at_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_nomad_executor(NomadSettings settings) {
  return std::make_unique<NomadExecutor>(std::move(settings));
}

}  // namespace samovar::runs
