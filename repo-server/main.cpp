#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>

#include <sys/resource.h>
#include <sys/stat.h>

#include "auth/password.h"
#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "repo-server/api/server.h"

namespace samovar {
namespace {

constexpr std::string_view usage = R"(usage: samovar-server [OPTION...]                      serve the repository
       samovar-server reset-password USER [OPTION...]  set SAMOVAR_NEW_PASSWORD, or print a generated one
       samovar-server replace-key [OPTION...]          after losing the key: give up the stored passwords

  --data DIR        for the SQLite file and the key; by default ~/.local/share/samovar
  --database URL    sqlite:FILE, postgresql://USER:PASSWORD@HOST/NAME or mysql://…; or set SAMOVAR_DATABASE
  --key-file FILE   the key that seals passwords; by default DIR/secrets.key
  --listen ADDRESS  by default 127.0.0.1:8383; port 0 takes any free one
  --tls-cert FILE   serve HTTPS with this PEM certificate chain
  --tls-key FILE    and this PEM private key
  --help, --version

At the first start, admin's password comes from SAMOVAR_ADMIN_PASSWORD, or is generated and shown once.
)";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct Invocation {
  explicit Invocation(std::span<char*> arguments);

  std::filesystem::path data_folder() const;
  /// A path in the data folder, which is made if need be.
  std::string in_data(std::string_view name) const;
  std::string database_url() const { return database.empty() ? "sqlite:" + in_data("repository.db") : database; }
  std::string key_path() const { return key_file.empty() ? in_data("secrets.key") : key_file; }

  std::vector<std::string> words;
  std::string data;
  std::string database = environment("SAMOVAR_DATABASE");
  std::string key_file;
  api::Endpoint endpoint;
};

Invocation::Invocation(std::span<char*> arguments) {
  const std::map<std::string_view, std::string*> options{
      {"--data", &data},
      {"--database", &database},
      {"--key-file", &key_file},
      {"--listen", &endpoint.address},
      {"--tls-cert", &endpoint.certificate_file},
      {"--tls-key", &endpoint.private_key_file},
  };
  for (auto next = arguments.begin(); next != arguments.end(); ++next) {
    const std::string_view argument = *next;
    if (argument == "--help" || argument == "--version") {
      words.assign(1, std::string(argument));
      return;
    }
    if (!argument.starts_with('-')) {
      words.emplace_back(argument);
      continue;
    }
    const std::string_view name = argument.substr(0, argument.find('='));
    const auto option = options.find(name);
    if (option == options.end()) throw UserError("unknown option {}; see --help", name);
    std::string_view value = argument.substr(std::min(name.size() + 1, argument.size()));
    if (name == argument && next + 1 != arguments.end()) value = *++next;
    if (value.empty()) throw UserError("{} needs a value", name);
    *option->second = value;
  }
  if (endpoint.certificate_file.empty() != endpoint.private_key_file.empty()) {
    throw UserError("--tls-cert and --tls-key go together");
  }
}

std::filesystem::path Invocation::data_folder() const {
  if (!data.empty()) return data;
  if (const std::string base = environment("XDG_DATA_HOME"); !base.empty()) return base + "/samovar";
  if (const std::string home = environment("HOME"); !home.empty()) return home + "/.local/share/samovar";
  throw UserError("name a folder with --data");
}

std::string Invocation::in_data(std::string_view name) const {
  std::filesystem::create_directories(data_folder());
  return data_folder() / name;
}

/// So that a mistyped --data does not make a second, empty repository.
std::string existing_database(const Invocation& invocation) {
  if (invocation.database.empty() && !std::filesystem::exists(invocation.data_folder() / "repository.db")) {
    throw UserError("there is no repository in {}; give the server's --data or --database",
                    invocation.data_folder().string());
  }
  return invocation.database_url();
}

void reset_password(const Invocation& invocation) {
  store::Repository repository(existing_database(invocation));
  const std::string given = environment("SAMOVAR_NEW_PASSWORD");
  const std::string password = given.empty() ? auth::generate_password() : given;
  store::Accounts(repository).reset_password(invocation.words[1], password);
  fmt::print(stderr, "{} has a new password, and no tokens.\n", invocation.words[1]);
  if (given.empty()) fmt::print("{}\n", password);
}

void replace_key(const Invocation& invocation) {
  store::Repository repository(existing_database(invocation));
  repository.load_key(invocation.key_path(), true);
  fmt::print(stderr, "The key is now {}, in {}. Passwords that were sealed under another must be committed again.\n",
             repository.key().fingerprint(), invocation.key_path());
}

/// Each connection is an open file.
void raise_open_file_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void serve(const Invocation& invocation) {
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
  const std::string given = environment("SAMOVAR_ADMIN_PASSWORD");
  const std::string password = given.empty() ? auth::generate_password() : given;
  if (accounts.create_first_users(password) && given.empty()) {
    fmt::print(stderr, "The password of admin, shown only this once: {}\n", password);
  }
  if (server.is_exposed()) fmt::print(stderr, "Warning: without --tls-cert, passwords cross the network in clear.\n");

  const api::Services services{repository, accounts, engine::Registry::instance()};
  server.start(services);
  fmt::print(stderr, "Listening on {}\n", server.url());
  int received = 0;
  sigwait(&stop_signals, &received);
  server.stop();
}

void run(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  const auto is = [&](std::string_view command, std::size_t operands) {
    return words.size() == operands + 1 && words.front() == command;
  };
  if (words.empty()) return serve(invocation);
  if (is("reset-password", 1)) return reset_password(invocation);
  if (is("replace-key", 0)) return replace_key(invocation);
  if (is("--help", 0)) return fmt::print("{}", usage);
  if (is("--version", 0)) return fmt::print("samovar-server {}\n", SAMOVAR_RELEASE);
  throw UserError("'{:.20}' is no command, or has the wrong arguments; see --help", words.front());
}

}  // namespace
}  // namespace samovar

int main(int count, char** arguments) {
  umask(S_IRWXG | S_IRWXO);
  std::signal(SIGPIPE, SIG_IGN);
  try {
    samovar::run(samovar::Invocation({arguments + 1, arguments + count}));
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "samovar-server: %s\n", failure.what());
    return 1;
  }
}
