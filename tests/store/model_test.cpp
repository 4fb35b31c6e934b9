#include <future>
#include <map>
#include <random>
#include <set>
#include <utility>

#include <catch2/catch.hpp>

#include "repo-server/store/sql/migrations.h"
#include "repo-server/store/verify.h"
#include "tests/store/fixture.h"

namespace samovar::store {
namespace {

constexpr const char* directory = "directory";

/// Content by path, in the plainest way that could work.
struct Model {
  struct Entry {
    bool operator==(const Entry&) const = default;

    std::string content;
    int id = 0;
  };
  using Tree = std::map<std::string, Entry>;

  /// `past` has the model of each revision.
  bool apply(const Edit& edit, const std::vector<Model>& past) {
    const auto& [change, bytes] = edit;
    const std::string& path = change.path;
    for (auto later = change.base.value_or(forever - 1) + 1; later < std::ssize(past); ++later) {
      if (past[later].below(path) != past[later - 1].below(path)) return false;
    }
    if (change.action == Change::Action::restore) return restore(past[change.revision].below(path));
    if (change.action == Change::Action::put || change.action == Change::Action::mkdir) {
      const std::string content = change.action == Change::Action::put ? bytes : directory;
      Entry& entry = tree.emplace(path, Entry{content, ++last_id}).first->second;
      return (std::exchange(entry.content, content) == directory) == (content == directory) && make_parents(path);
    }
    if (!tree.contains(path)) return false;
    if (change.action == Change::Action::remove) return take(path).size() == 1 || change.recursive;
    if (change.to != path && (tree.contains(change.to) || change.to.starts_with(path + "/"))) return false;
    for (const auto& [from, entry] : take(path)) tree[change.to + from.substr(path.size())] = entry;
    return make_parents(change.to);
  }

  /// Each goes to where it has moved since or, if it is gone, to its old path.
  bool restore(const Tree& old) {
    std::set<std::string> filled;
    for (const auto& [path, entry] : old) {
      auto now = std::ranges::find(tree, entry.id, [](const auto& one) { return one.second.id; });
      if (now == tree.end()) now = tree.emplace(path, entry).first;
      const bool is_directory = entry.content == directory;
      if ((now->second.content == directory) != is_directory || !make_parents(now->first)) return false;
      if (!is_directory && !filled.insert(now->first).second) return false;
      now->second.content = entry.content;
    }
    return !old.empty();
  }

  bool make_parents(std::string path) {
    while (path.resize(path.rfind('/')), !path.empty()) {
      if (tree.emplace(path, Entry{directory, ++last_id}).first->second.content != directory) return false;
    }
    return true;
  }

  Tree below(const std::string& top) const {
    Tree found = tree;
    std::erase_if(found, [&](const auto& one) { return one.first != top && !one.first.starts_with(top + "/"); });
    return found;
  }

  Tree take(const std::string& top) {
    Tree taken = below(top);
    for (const auto& [path, entry] : taken) tree.erase(path);
    return taken;
  }

  Tree tree;
  int last_id = 0;
};

Edit random_edit(std::mt19937& random, bool may_put, Revision head) {
  const auto path = [&] {
    // "a b" sorts between "a" and what "a" holds.
    const std::array<const char*, 3> names{"/a", "/a b", "/é"};
    std::string text;
    for (auto depth = 1 + random() % 3; depth > 0; --depth) text += names[random() % names.size()];
    return text;
  };
  const std::string first = path();
  const auto revision = static_cast<Revision>(random() % (head + 1));
  // Two of the contents differ only in a secret.
  const std::array<const char*, 4> contents{"0", "1", "ftp://me:one@host/", "ftp://me:two@host/"};
  const auto base = revision % 3 == 1 ? std::optional(std::max(revision, head - 8)) : std::nullopt;
  switch (random() % 7) {
    case 0: return mkdir(first);
    case 1: return remove(first, random() % 2 == 0);
    case 2:
    case 3: return move(first, path());
    case 4: return restore(first, revision);
    default: return may_put ? put(first, contents[random() % contents.size()], base) : mkdir(first);
  }
}

void check_revision(Fixture& store, Revision revision, const Model& model) {
  CAPTURE(revision);
  const Caller caller = store.caller();
  const Snapshot snapshot(store.repository, caller, revision);
  Lines walked;
  snapshot.walk(snapshot.find({}), true, [&](const Snapshot::File& file) {
    walked.push_back(file.version.path + "=" + (file.version.is_directory() ? directory : file.bytes));
  });
  Lines expected{"/=directory"};
  std::size_t at_top = 0;
  for (const auto& [path, entry] : model.tree) {
    expected.push_back(fmt::format("{}={}", path, entry.content));
    if (path.rfind('/') == 0) ++at_top;
    REQUIRE(snapshot.find(meta::Path(path)).path == path);
  }
  REQUIRE(walked == expected);
  REQUIRE(snapshot.list({}, {}).size() == at_top);
}

TEST_CASE("random commits agree with a model, in every revision") {
  Fixture store(GENERATE(from_range(database_kinds())));
  std::mt19937 random(11);
  std::vector<Model> revisions(1);
  while (revisions.size() < 200) {
    Model model = revisions.back();
    std::vector<Edit> edits;
    bool valid = true;
    for (auto count = 1 + random() % 3; count > 0; --count) {
      // Two puts of one file in a commit collide, which the model does not know.
      edits.push_back(random_edit(random, std::ranges::all_of(edits, &std::string::empty, &Edit::second),
                                  std::ssize(revisions) - 1));
      valid = valid && model.apply(edits.back(), revisions);
    }
    REQUIRE(store.faults(edits).empty() == valid);
    if (store.repository.head() == std::ssize(revisions)) revisions.push_back(model);
    if (valid) REQUIRE(model.tree == revisions.back().tree);
  }
  for (Revision revision = 0; revision < std::ssize(revisions); ++revision) {
    check_revision(store, revision, revisions[revision]);
  }
  const Verified verified = verify(store.repository.database(), store.repository.keys(), store,
                                   [](const std::string& fault) { FAIL_CHECK(fault); });
  CHECK(verified.secrets > 0);
  CHECK(verified.stale.empty());
}

/// Runs `work` on several threads at once, and passes on what they throw.
void in_parallel(int threads, const std::function<void(int)>& work) {
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) running.push_back(std::async(std::launch::async, work, thread));
  for (std::future<void>& thread : running) thread.get();
}

TEST_CASE("writers through two daemons lose no update, and no reader sees half a commit") {
  Fixture store(GENERATE(from_range(database_kinds())));
  Repository second(store.url);
  second.load_key(store.scratch.path() / "key");
  store.commit({put("/a", "0"), put("/b", "0")});
  std::atomic<int> torn = 0;
  in_parallel(8, [&](int thread) {
    for (int done = 0; done < 8;) {
      const Revision base = store.repository.head();
      const std::string count = store.read("/a", base);
      if (store.read("/b", base) != count) ++torn;
      const std::string next = std::to_string(std::stoi(count) + 1);
      try {
        store.commit({put("/a", next, base), put("/b", next, base)}, {"Count"}, thread % 2 == 0 ? &second : nullptr);
        ++done;
      } catch (const Refusal& refusal) {
        if (refusal.reason != Reason::conflict) throw;
      }
    }
  });
  CHECK(torn == 0);
  CHECK(store.read("/a") == "64");
  CHECK(store.repository.head() == 65);
}

TEST_CASE("daemons that start at once make one schema and one key") {
  const EmptyDatabase database(GENERATE(from_range(database_kinds())));
  in_parallel(4, [&](int) { Repository(database.url).load_key(database.scratch.path() / "key"); });
  CHECK(Database(database.url).query("select number from sv_migration").size() == migration_scripts().size());
}

TEST_CASE("a migration that dies halfway is completed by the next start") {
  const EmptyDatabase database(GENERATE(from_range(database_kinds())));
  const std::vector<std::string_view> scripts = migration_scripts();
  for (std::size_t number = 1; number <= scripts.size(); ++number) {
    std::vector<std::string_view> dying(scripts.begin(), scripts.begin() + static_cast<std::ptrdiff_t>(number));
    const std::string whole = std::string(dying.back()) + "die;\n";
    const std::string half = whole.substr(0, whole.find(";\n", whole.size() / 2)) + ";\ndie;\n";
    for (const std::string& script : {half, whole}) {
      dying.back() = script;
      CHECK_THROWS_WITH(migrate(Database(database.url), dying), Catch::Contains("die"));
    }
  }
  CHECK(Repository(database.url).head() == 0);
}

TEST_CASE("a database from a newer release is refused, by a running daemon too") {
  Fixture store(GENERATE(from_range(database_kinds())));
  std::vector<std::string_view> newer = migration_scripts();
  newer.emplace_back("create table sv_later (id bigint primary key) {options};\n");
  migrate(store.repository.database(), newer);
  CHECK_THROWS_WITH(Repository(store.url), Catch::Contains("from a newer Samovar"));
  CHECK_THROWS_WITH(store.commit({put("/a", "1")}), Catch::Contains("a newer Samovar"));
}

}  // namespace
}  // namespace samovar::store
