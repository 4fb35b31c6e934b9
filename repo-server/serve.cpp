#include "repo-server/serve.h"

#include <csignal>
#include <set>

#include <sys/resource.h>

#include "auth/password.h"
#include "engine/plugins/plugins.h"
#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/runs/alerts.h"
#include "repo-server/runs/checker.h"
#include "repo-server/runs/dispatcher.h"
#include "repo-server/runs/nomad_executor.h"
#include "repo-server/runs/sandbox.h"
#include "repo-server/runs/scheduler.h"
#include "repo-server/support/server_log.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;

/// Each connection is an open file.
void raise_open_file_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

/// What a run must not read.
std::vector<fs::path> secret_paths(const Invocation& invocation) {
  std::vector<fs::path> paths{invocation.endpoint.private_key_file};
  if (!invocation.data.empty() || invocation.database.empty() || invocation.key_file.empty())
    paths.push_back(invocation.data_folder());
  for (const std::string_view path : meta::split(invocation.hidden, ',')) paths.emplace_back(path);
  // Each with its companions: SQLite's journal, and earlier keys.
  std::vector<fs::path> files{invocation.key_path()};
  constexpr std::string_view sqlite = "sqlite:";
  if (invocation.database.starts_with(sqlite)) files.emplace_back(invocation.database.substr(sqlite.size()));
  for (const fs::path& file : files) {
    const fs::path real = fs::canonical(file);
    for (const fs::directory_entry& entry : fs::directory_iterator(real.parent_path())) {
      if (entry.is_regular_file() && entry.path().native().starts_with(real.native())) paths.push_back(entry);
    }
  }
  return paths;
}

/// What a run must read and not change. A plugin's folder may be a link to elsewhere.
std::vector<fs::path> plugin_paths() {
  std::vector<fs::path> paths = engine::Plugins::folders();
  std::ranges::copy(engine::Plugins::plugin_folders(), std::back_inserter(paths));
  return paths;
}

/// One that is missing cannot be guarded, so any run could make it and add a plugin.
void require_plugin_folders() {
  for (const fs::path& folder : engine::Plugins::added_folders()) {
    if (!fs::is_directory(folder)) throw UserError("SAMOVAR_PLUGINS names {}, which is no folder", folder.string());
  }
}

/// SAMOVAR_PLUGINS for a worker, from which a link on the way may be hidden.
std::string added_plugin_folders() {
  std::string listed;
  for (const fs::path& folder : engine::Plugins::added_folders())
    listed += (listed.empty() ? "" : ":") + fs::weakly_canonical(folder).string();
  return listed;
}

/// Has each plugin probed before a request needs it, and logs what becomes of it.
class PluginWatch {
 public:
  void operator()(const std::stop_token& /*stop*/) {
    if (const auto now = std::chrono::steady_clock::now(); now > retried_ + std::chrono::minutes(1)) {
      engine::Plugins::instance().retry_broken();
      retried_ = now;
    }
    States states;
    for (const auto& [manifest, type, fault] : engine::Plugins::instance().all()) {
      if (!known_.contains(*states.emplace(manifest, fault).first))
        log_event("plugin", {{"id", manifest->id}, {"folder", manifest->shown_folder()}, {"error", fault}});
    }
    known_ = std::move(states);
  }

 private:
  using States = std::set<std::pair<std::shared_ptr<const engine::Manifest>, std::string>>;

  States known_;
  std::chrono::steady_clock::time_point retried_ = std::chrono::steady_clock::now();
};

fs::path programs_folder() { return fs::canonical("/proc/self/exe").parent_path(); }

std::unique_ptr<runs::Executor> executor_on_nomad(const Invocation& invocation, const std::string& worker_url) {
  return runs::make_nomad_executor({.url = invocation.nomad,
                                    .token = engine::environment("NOMAD_TOKEN"),
                                    .driver = invocation.isolation == "none" ? "raw_exec" : "exec",
                                    .program = invocation.nomad_program.empty()
                                                   ? (programs_folder() / "samovar").string()
                                                   : invocation.nomad_program,
                                    .worker_url = worker_url,
                                    .constraints = invocation.nomad_constraints,
                                    .megahertz = invocation.nomad_megahertz});
}

/// How to start `samovar` with these arguments on this machine.
runs::LocalSettings local_command(const Invocation& invocation, std::vector<std::string> worker, bool is_isolated) {
  const fs::path programs = programs_folder();
  runs::LocalSettings settings;
  if (const std::string plugins = added_plugin_folders(); !plugins.empty())
    settings.environment.push_back("SAMOVAR_PLUGINS=" + plugins);
  const std::string passed =
      "HOME,KETTLE_HOME,KETTLE_JNDI_ROOT,LANG,LC_ALL,PATH,SAMOVAR_CORES,SAMOVAR_MEMORY_MB,TMPDIR,TZ," +
      invocation.passed_variables;
  for (const std::string_view name : meta::split(passed, ',')) {
    if (const char* value = std::getenv(std::string(name).c_str()))
      settings.environment.push_back(fmt::format("{}={}", name, value));
  }
  worker.insert(worker.begin(), programs / "samovar");
  // Asked anew for each run, since a key may have been rotated or a folder made.
  settings.command = [=] {
    std::vector<std::string> words = is_isolated
                                         ? runs::sandbox_words(secret_paths(invocation), programs, plugin_paths())
                                         : std::vector<std::string>();
    words.insert(words.end(), worker.begin(), worker.end());
    return words;
  };
  return settings;
}

/// Why runs cannot be isolated on this machine, if they are to be and cannot.
std::optional<std::string> sandbox_fault(const Invocation& invocation) {
  try {
    if (invocation.isolation != "none")
      runs::try_sandbox(runs::sandbox_words(secret_paths(invocation), programs_folder(), plugin_paths()));
    return std::nullopt;
  } catch (const UserError& error) {
    return error.what();
  }
}

/// A thread that does the chore twice a second.
std::jthread regularly(std::string_view name, std::function<void(const std::stop_token&)> chore) {
  return std::jthread([name, chore = std::move(chore)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      std::chrono::milliseconds pause(500);
      try {
        chore(stop);
      } catch (const std::exception& failure) {
        log_event(name, {{"error", failure.what()}});
        pause *= 10;
      }
      std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
    }
  });
}

}  // namespace

void serve(const Invocation& invocation) {
  require_plugin_folders();
  std::optional<runs::Postbox> postbox;
  if (!invocation.mail_server.empty())
    postbox.emplace(invocation.mail_server, engine::environment("SAMOVAR_MAIL_PASSWORD"), invocation.mail_sender);
  raise_open_file_limit();
  store::Repository repository(invocation.database_url());
  repository.load_key(invocation.key_path());

  // Blocked before any thread starts, so that only sigwait() below receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  api::Server server(invocation.endpoint);

  store::Accounts accounts(repository);
  const std::string given = engine::environment("SAMOVAR_ADMIN_PASSWORD");
  const std::string password = given.empty() ? auth::generate_password() : given;
  if (accounts.create_first_users(password) && given.empty()) {
    fmt::print(stderr, "The password of admin, shown only this once: {}\n", password);
  }
  if (server.is_exposed()) fmt::print(stderr, "Warning: without --tls-cert, passwords cross the network in clear.\n");

  // A certificate is for the server's public name, so workers on this machine get a plain port on loopback.
  std::optional<api::Server> for_workers;
  if (invocation.worker_url.empty() && !invocation.endpoint.certificate_file.empty())
    for_workers.emplace(api::Endpoint{"127.0.0.1:0"});
  runs::Policy policy = invocation.policy;
  policy.sends_mail = postbox.has_value();
  std::unique_ptr<runs::Executor> executor;
  const std::string worker_url =
      invocation.worker_url.empty() ? (for_workers ? *for_workers : server).local_url() : invocation.worker_url;
  const std::optional<std::string> fault = sandbox_fault(invocation);
  const bool is_isolated = invocation.isolation != "none" && !fault;
  if (!invocation.nomad.empty()) {
    executor = executor_on_nomad(invocation, worker_url);
  } else if (!fault) {
    executor = runs::make_local_executor(local_command(invocation, {"worker", worker_url}, is_isolated));
  } else {
    policy.refusal = fmt::format(
        "this server takes no runs, since it cannot isolate them ({}). An admin must install "
        "bubblewrap and allow user namespaces, or start it with --isolation none",
        *fault);
    fmt::print(stderr, "Warning: {}.\n", policy.refusal);
  }

  runs::Queue queue(repository, engine::Registry::instance(), policy);
  runs::Checker checker(local_command(invocation, {"checker"}, is_isolated));
  api::RequestCounts requests;
  const fs::path pages =
      invocation.pages.empty() ? programs_folder() / "../share/samovar/web" : fs::path(invocation.pages);
  const api::Services services{repository, accounts, queue.types(), queue, checker, requests, pages};
  server.start(services);
  if (for_workers) for_workers->start(services);
  fmt::print(stderr, "Listening on {}\n", server.url());
  {
    const runs::Dispatcher dispatcher(queue, std::move(executor));
    const std::jthread scheduler =
        regularly("scheduler", [&](const auto& stop) { runs::advance_schedules(queue, accounts, stop); });
    const std::jthread alerts =
        regularly("alert", [&](const auto& stop) { runs::send_alerts(repository, postbox, stop); });
    const std::jthread plugin_watch = regularly("plugin", PluginWatch());
    int received = 0;
    sigwait(&stop_signals, &received);
  }
  server.stop();
  if (for_workers) for_workers->stop();
}

}  // namespace samovar
