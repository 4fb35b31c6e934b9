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
#include "repo-server/store/backup.h"
#include "repo-server/store/rotation.h"
#include "repo-server/store/verify.h"

namespace samovar {
namespace {

constexpr std::string_view usage = R"(usage: samovar-server [OPTION...]                      serve the repository
       samovar-server verify [--rebuild] [OPTION...]   check all that is stored; and make derived rows anew
       samovar-server backup FILE [OPTION...]          write all but the key to FILE, while servers run or not
       samovar-server restore FILE [OPTION...]         load a backup into an empty database of any kind
       samovar-server rotate-key [FILE] [OPTION...]    seal the passwords under a new key, or the one in FILE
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
  bool rebuild = false;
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
    if (argument == "--rebuild") {
      rebuild = true;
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
  if (rebuild && (words.empty() || words.front() != "verify")) throw UserError("--rebuild goes with verify");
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
             auth::SealingKey::read(invocation.key_path())->fingerprint(), invocation.key_path());
}

void rotate_key(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  const std::optional<auth::SealingKey> key =
      words.size() > 1 ? auth::SealingKey::read(words[1]) : auth::SealingKey::generate();
  if (!key) throw UserError("{} does not exist", words[1]);
  store::Repository repository(existing_database(invocation));
  repository.load_key(invocation.key_path());
  const store::Rotated done = store::rotate_key(repository, *key);
  fmt::print(stderr, "The key is now {}, in {}. Keep a copy of it. Sets of passwords sealed anew: {}.\n",
             key->fingerprint(), invocation.key_path(), done.resealed);
  if (done.old_fingerprint != key->fingerprint()) {
    fmt::print(stderr, "Earlier backups need the old key, which is kept in {}.{}\n", invocation.key_path(),
               done.old_fingerprint);
  }
  if (done.lost > 0) fmt::print(stderr, "Sets left as they were, since their key is not here: {}.\n", done.lost);
}

void verify(const Invocation& invocation) {
  const std::string url = existing_database(invocation);
  const meta::NodeTypes& types = engine::Registry::instance();
  const store::Verified found = store::verify(store::Database(url), auth::Keyring(invocation.key_path()), types,
                                              [](const std::string& fault) { fmt::print("{}\n", fault); });
  fmt::print(stderr, "Checked {} revisions, {} blobs and {} sets of passwords.\n", found.head, found.blobs,
             found.secrets);
  if (found.secrets_without_key > 0) {
    fmt::print(stderr, "Sets not checked, since their key is not here: {}.\n", found.secrets_without_key);
  }
  if (!found.stale.empty() && invocation.rebuild) {
    store::Repository repository(url);
    store::rebuild_derived(repository, types, found.stale);
    fmt::print(stderr, "Blobs whose derived rows were rebuilt: {}.\n", found.stale.size());
  } else if (!found.stale.empty()) {
    fmt::print("blobs whose derived rows are wrong or out of date: {}\n", found.stale.size());
    if (found.faults == 0) throw UserError("nothing is lost; 'samovar-server verify --rebuild' puts this right");
  }
  if (found.faults > 0) throw UserError("the repository is not sound; faults found: {}", found.faults);
  fmt::print(stderr, "The repository is sound.\n");
}

void backup(const Invocation& invocation) {
  const store::BackupSummary done =
      store::write_backup(store::Database(existing_database(invocation)), invocation.words[1]);
  fmt::print(stderr, "Backed up revision {}, in {} rows, to {}. Its passwords need the key {}, which is not in it.\n",
             done.head, done.rows, invocation.words[1], done.key_fingerprint);
}

void restore(const Invocation& invocation) {
  // Before anything is made.
  store::check_backup(invocation.words[1]);
  store::Database database(invocation.database_url());
  const store::BackupSummary done = store::restore_backup(database, invocation.words[1]);
  fmt::print(stderr, "Restored revision {}, in {} rows.\n", done.head, done.rows);
  if (auth::Keyring(invocation.key_path()).find(done.key_fingerprint) == nullptr) {
    fmt::print(stderr, "Before the server can start, put the key {} in {}.\n", done.key_fingerprint,
               invocation.key_path());
  }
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
  if (is("verify", 0)) return verify(invocation);
  if (is("backup", 1)) return backup(invocation);
  if (is("restore", 1)) return restore(invocation);
  if (is("rotate-key", 0) || is("rotate-key", 1)) return rotate_key(invocation);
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
  // A limit on file size is then a full disk like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    samovar::run(samovar::Invocation({arguments + 1, arguments + count}));
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "samovar-server: %s\n", failure.what());
    return 1;
  }
}
