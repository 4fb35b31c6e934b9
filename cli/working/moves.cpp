#include "cli/working/moves.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "meta/document.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

/// Past this many pairs, only files with equal bytes or equal last names are compared.
constexpr std::size_t max_pairs = 100'000;

using Traits = std::set<std::size_t>;

/// The steps or entries of a document, and the lines of any other file.
Traits traits_of(const std::string& bytes, meta::Kind kind) {
  Traits traits;
  const std::hash<std::string_view> hash;
  if (!meta::is_runnable(kind)) {
    for (const std::string_view line : meta::split(bytes, '\n')) {
      if (!meta::trimmed(line).empty()) traits.insert(hash(meta::trimmed(line)));
    }
    return traits;
  }
  try {
    const meta::Document document(bytes, "");
    for (const meta::Node& node : document.nodes()) {
      if (node.type != "SPECIAL" && node.type != "SUCCESS")
        traits.insert(hash(fmt::format("{}\n{}", node.type, node.name)));
    }
    return traits;
  } catch (const UserError&) {
    return {};
  }
}

struct Candidate {
  Candidate(Local& file, const std::string& bytes)
      : local(&file),
        path(file.name),
        digest(bytes.empty() ? 0 : std::hash<std::string>()(bytes)),
        traits(traits_of(bytes, path.kind())) {}

  Local* local;
  meta::Path path;
  std::size_t digest;
  Traits traits;
};

/// Higher for a likelier move, and 0 for none.
double likeness(const Candidate& gone, const Candidate& come) {
  if (gone.path.kind() != come.path.kind()) return 0;
  if (gone.path == come.path) return 4;
  const double name_bonus = gone.path.name() == come.path.name() ? 0.25 : 0;
  if (gone.digest != 0 && gone.digest == come.digest) return 2 + name_bonus;
  // Any two connections share most of their lines.
  if (belongs_at_root(gone.path.kind()) && name_bonus == 0) return 0;
  const auto shared =
      std::ranges::count_if(gone.traits, [&](std::size_t trait) { return come.traits.contains(trait); });
  const double share = static_cast<double>(shared) /
                       static_cast<double>(std::max({gone.traits.size(), come.traits.size(), std::size_t{1}}));
  return share + name_bonus > 0.5 ? share + name_bonus : 0;
}

using Pair = std::tuple<double, std::size_t, std::size_t>;

/// The likeliest first.
std::vector<Pair> likely_pairs(const std::vector<Candidate>& gone, const std::vector<Candidate>& come) {
  const bool compares_all = gone.size() * come.size() <= max_pairs;
  const auto signs_of = [&](const Candidate& file) {
    using Signs = std::vector<std::string>;
    return compares_all ? Signs{""} : Signs{std::string(file.path.name()), fmt::format("/{}", file.digest)};
  };
  std::map<std::string, std::vector<std::size_t>> alike;
  for (std::size_t to = 0; to < come.size(); ++to) {
    for (const std::string& sign : signs_of(come[to])) alike[sign].push_back(to);
  }
  std::vector<Pair> pairs;
  for (std::size_t from = 0; from < gone.size(); ++from) {
    for (const std::string& sign : signs_of(gone[from])) {
      for (const std::size_t to : alike[sign]) {
        if (const double score = likeness(gone[from], come[to]); score > 0) pairs.emplace_back(-score, from, to);
      }
    }
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace

void join_moves(const WorkingFolder& folder, std::vector<Local>& locals) {
  const auto is_gone = [](const Local& local) {
    return local.state == Local::State::deleted && local.tracked != nullptr && local.tracked->base.exists();
  };
  const auto has_come = [](const Local& local) {
    return local.state == Local::State::added && local.tracked == nullptr && !local.is_directory;
  };
  if (std::ranges::none_of(locals, is_gone) || std::ranges::none_of(locals, has_come)) return;
  std::vector<Candidate> gone;
  std::vector<Candidate> come;
  for (Local& local : locals) {
    if (is_gone(local)) gone.emplace_back(local, folder.stored(local.tracked->base));
    if (has_come(local)) come.emplace_back(local, folder.read(local.name).value_or(""));
  }
  for (const auto& [score, from, to] : likely_pairs(gone, come)) {
    if (!is_gone(*gone[from].local) || !has_come(*come[to].local)) continue;
    come[to].local->state = Local::State::unchanged;
    come[to].local->tracked = gone[from].local->tracked;
    *gone[from].local = {};
  }
  std::erase_if(locals, [](const Local& local) { return local.name.empty(); });
}

}  // namespace samovar::cli
