#include "repo-server/store/binder.h"

#include <fmt/format.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::store {
namespace {

using auth::Right;
using Choice = Commit::Connections;
using Item = Draft::Item;

/// Where a shared connection of this name could be, the nearest first.
std::vector<meta::Path> places_for(std::string_view name, const meta::Path& document) {
  std::vector<meta::Path> places;
  if (name.find_first_of("/\\") != std::string_view::npos) return places;
  const std::string file = fmt::format("{}{}", name, meta::extension_of(meta::Kind::connection));
  for (meta::Path directory = document; !directory.is_root();) {
    directory = directory.parent();
    try {
      places.push_back(directory / file);
    } catch (const UserError&) {
      continue;  // Nothing can be at what is no path.
    }
  }
  return places;
}

std::string differs(const Item& shared, const std::vector<std::string>& settings) {
  return fmt::format("differs from {} in {}", shared.path.text(), fmt::join(settings, ", "));
}

}  // namespace

std::string Binder::Question::about(std::string_view what) const {
  return fmt::format("{}:{}: the connection '{}' {}", step.source(), copy.line, copy.name, what);
}

void Binder::Question::warn(std::string_view what) const {
  decision.warnings.push_back({step.path.text(), "connection", about(what)});
}

Binder::Binder(Transaction& transaction, const auth::Access& access, Draft& draft, const Commit::Header& header,
               std::span<const Commit::Step> steps, Reader read)
    : transaction_(transaction), access_(access), draft_(draft), header_(header), read_(std::move(read)) {
  for (const Commit::Step& step : steps) {
    if (!step.upload) continue;
    if (step.path.is_runnable()) ++documents_;
    if (step.path.kind() == meta::Kind::connection && step.path.parent() == header.kettle_repository) {
      kettle_connections_.emplace(meta::name_key(step.upload->outline->name), step.path);
    }
  }
}

Binder::Decision Binder::decide(const Commit::Step& step, Id earlier) {
  Decision decision;
  for (const Upload::Embedded& copy : step.upload->connections) {
    if (const std::optional<Id> chosen = choose({step, copy, find_binding(bindings(earlier), copy.name), decision})) {
      decision.bindings.push_back({copy.name, *chosen, copy.sha256});
    }
  }
  return decision;
}

std::optional<Id> Binder::choose(const Question& question) {
  const auto& [step, copy, earlier, decision] = question;
  if (const Item* shared = of_kettle_repository(step, copy.name)) {
    if (const std::vector<std::string> settings = differences(copy, *shared); !settings.empty()) {
      question.warn(differs(*shared, settings) + "; as in Kettle, the shared one is used");
    }
    return shared->artifact;
  }

  Item* bound = earlier != nullptr && earlier->connection != 0 ? &draft_.with_id(earlier->connection) : nullptr;
  const bool untouched = earlier != nullptr && (copy.is_absent() || copy.sha256 == earlier->copy_sha256);
  if (bound != nullptr && bound->exists && untouched) return bound->artifact;

  Item* shared = nearest(step.path, copy.name);
  if (shared != nullptr && differences(copy, *shared).empty()) return shared->artifact;
  if (bound != nullptr && bound->exists && access_.allows(Right::read, bound->path)) {
    // Spoon brings a copy up to date, and a move may have taken the connection out of sight.
    if (differences(copy, *bound).empty()) return bound->artifact;
    if (shared == nullptr) shared = bound;
  }
  if (shared != nullptr) {
    // What is said for a whole folder does not undo what was chosen for one file.
    const bool stays_own = bound == nullptr && untouched && (header_.connections == Choice::ask || documents_ > 1);
    return stays_own ? 0 : settle_difference(question, *shared);
  }
  if (bound == nullptr) return untouched && !copy.is_absent() ? std::optional<Id>(0) : std::nullopt;
  // A stale copy must not come into use just because the shared connection is gone.
  if (untouched && header_.connections != Choice::own) return bound->artifact;
  question.warn("was bound to a shared one, and is now the file's own");
  return std::nullopt;
}

Id Binder::settle_difference(const Question& question, Item& shared) {
  const std::string difference = differs(shared, differences(question.copy, shared));
  if (header_.connections == Choice::ask) throw Fault("connection_differs", "{}", question.about(difference));
  if (header_.connections == Choice::own) {
    question.warn(difference + "; the file's own is used");
    return 0;
  }
  if (header_.connections == Choice::shared) {
    question.warn(difference + "; the shared one is used");
    return shared.artifact;
  }
  access_.require(Right::write, shared.path);
  if (const auto other = updates_.find(shared.artifact); other == updates_.end()) {
    question.decision.updates.push_back({&shared, &question.copy, &question.step});
  } else if (other->second.copy->sha256 != question.copy.sha256) {
    throw Fault("collision", "{} and {} would change {} in different ways", other->second.step->source(),
                question.step.source(), shared.path.text());
  }
  return shared.artifact;
}

Id Binder::accept(Decision decision, Id earlier) {
  for (const Update& update : decision.updates) updates_.emplace(update.shared->artifact, update);
  std::ranges::move(decision.warnings, std::back_inserter(warnings_));
  if (decision.bindings.empty()) return 0;
  if (decision.bindings == bindings(earlier)) return earlier;
  const Id id = transaction_.new_id();
  new_sets_.insert(id);
  sets_[id] = std::move(decision.bindings);
  return id;
}

const Bindings& Binder::bindings(Id id) {
  if (const auto known = sets_.find(id); known != sets_.end()) return known->second;
  return sets_[id] = read_bindings(transaction_.sql(), id);
}

void Binder::store(std::span<const Item* const> items) {
  std::map<Id, const Bindings*> sets;
  for (const Item* item : items) {
    const Id id = item->content.bindings;
    if (item->exists && new_sets_.contains(id)) sets[id] = &sets_.at(id);
  }
  insert_bindings(transaction_.sql(), sets);
}

Item* Binder::of_kettle_repository(const Commit::Step& step, std::string_view name) {
  if (kettle_connections_.empty() || !step.path.is_within(*header_.kettle_repository)) return nullptr;
  const auto found = kettle_connections_.find(meta::name_key(name));
  return found != kettle_connections_.end() ? readable_connection(found->second) : nullptr;
}

Item* Binder::nearest(const meta::Path& document, std::string_view name) {
  const std::vector<meta::Path> places = places_for(name, document);
  draft_.load(places);
  for (const meta::Path& place : places) {
    if (Item* item = readable_connection(place)) return item;
  }
  return nullptr;
}

Item* Binder::readable_connection(const meta::Path& path) {
  Item* item = access_.allows(Right::read, path) ? draft_.at(path) : nullptr;
  return item != nullptr && item->is(meta::Kind::connection) ? item : nullptr;
}

std::vector<std::string> Binder::differences(const Upload::Embedded& copy, const Item& shared) {
  if (copy.is_absent()) return {};
  const auto [known, is_new] = settings_by_blob_.try_emplace(shared.content.blob);
  if (is_new) known->second = meta::settings_of_connection(meta::XmlDocument(read_(shared), shared.path.text()).root());
  return meta::differences(copy.settings, known->second);
}

}  // namespace samovar::store
