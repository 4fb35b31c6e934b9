#include "tests/store/fixture.h"

#include "auth/digest.h"

namespace samovar::store {

std::vector<std::string> database_kinds() {
  if (std::getenv("SAMOVAR_TEST_POSTGRESQL") == nullptr) return {"sqlite"};
  return {"postgresql", "mysql"};
}

EmptyDatabase::EmptyDatabase(const std::string& kind) : url("sqlite:" + (scratch.path() / "test.db").string()) {
  if (kind == "sqlite") return;
  const std::string server = std::getenv(kind == "mysql" ? "SAMOVAR_TEST_MYSQL" : "SAMOVAR_TEST_POSTGRESQL");
  const std::string name = "test_" + auth::to_hex(auth::random_bytes(8));
  Database(server).connect()->execute("create database " + name);
  url = server.substr(0, server.rfind('/') + 1) + name;
}

Edit put(std::string path, const std::string& bytes, std::optional<Revision> base) {
  return {{.path = std::move(path), .base = base}, bytes};
}

Edit mkdir(std::string path) { return {{Change::Action::mkdir, std::move(path)}, ""}; }

Edit move(std::string path, std::string to) {
  return {{.action = Change::Action::move, .path = std::move(path), .to = std::move(to)}, ""};
}

Edit remove(std::string path, bool recursive) {
  return {{.action = Change::Action::remove, .path = std::move(path), .recursive = recursive}, ""};
}

Edit restore(std::string path, Revision revision) {
  return {{.action = Change::Action::restore, .path = std::move(path), .revision = revision}, ""};
}

Fixture::Fixture(const std::string& kind) : EmptyDatabase(kind), repository(url) {
  repository.load_key(scratch.path() / "key");
}

Committed Fixture::commit(const std::vector<Edit>& edits, Commit::Header header, Repository* through) {
  const Caller who = caller();
  Commit pending(who, *this, std::move(header));
  for (const auto& [change, bytes] : edits) pending.add(change, bytes);
  return std::move(pending).apply(through != nullptr ? *through : repository);
}

std::string Fixture::faults(const std::vector<Edit>& edits) {
  std::string codes;
  try {
    commit(edits);
  } catch (const Refusal& refusal) {
    if (refusal.problems.empty()) throw;
    for (const Problem& problem : refusal.problems) codes.append(codes.empty() ? "" : " ").append(problem.code);
  }
  return codes;
}

std::string Fixture::read(std::string_view path, std::optional<Revision> revision, bool with_secrets) {
  return Snapshot(repository, caller(), revision).read(meta::Path(path), with_secrets).bytes;
}

std::vector<std::string> Fixture::history(std::string_view path) {
  std::vector<std::string> lines;
  for (const HistoryEntry& entry : Snapshot(repository, caller()).history(meta::Path(path), forever, 100)) {
    lines.push_back(entry.version ? fmt::format("{} {} {}", entry.revision, entry.version->action, entry.version->path)
                                  : std::to_string(entry.revision));
  }
  return lines;
}

std::string Fixture::select(const std::string& sql) {
  std::string text;
  for (const Row& row : repository.database().query(sql)) {
    for (const auto& cell : row.cells) text += cell.value_or("") + "|";
    text.back() = ';';
  }
  return text;
}

}  // namespace samovar::store
