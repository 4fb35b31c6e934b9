#include "repo-server/store/commit.h"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/callers.h"
#include "repo-server/store/connection_users.h"
#include "repo-server/store/listing.h"
#include "repo-server/store/locks.h"

namespace samovar::store {
namespace {

using auth::Right;
using Action = Change::Action;

constexpr std::size_t max_message_bytes = 65536;
constexpr std::size_t max_id_bytes = 64;

std::optional<Committed> find_repeat(Connection& sql, Id author, std::string_view id) {
  if (id.empty()) return std::nullopt;
  const Rows rows =
      sql.query("select revision from sv_revision where author_id = ? and client_id = ?", {author, Bytes{id}});
  if (rows.empty()) return std::nullopt;
  const Revision revision = rows.front().integer(0);
  return Committed{.revision = revision, .versions = versions_made_in(sql, revision), .repeated = true};
}

[[noreturn]] void refuse(std::vector<Problem> faults) {
  const bool stale = std::ranges::any_of(faults, [](const Problem& fault) { return fault.code == "stale"; });
  Refusal refusal(stale ? Reason::conflict : Reason::rejected, "nothing was committed: {}",
                  faults.size() == 1 ? faults.front().message : fmt::format("there are {} problems", faults.size()));
  refusal.problems = std::move(faults);
  throw std::move(refusal);
}

/// Applies the steps in their order, except that a document with connections waits until a later step concerns its
/// path, or until the end. So it is bound to the shared connections as the commit leaves them.
void in_binding_order(std::span<Commit::Step> steps, const std::function<void(Commit::Step&)>& apply) {
  std::multimap<std::string_view, Commit::Step*> waiting;
  const auto catch_up = [&](std::string_view key) {
    for (auto next = waiting.lower_bound(key); next != waiting.end() && next->first.starts_with(key);) {
      apply(*next->second);
      next = waiting.erase(next);
    }
  };
  for (Commit::Step& step : steps) {
    if (step.upload && !step.upload->connections.empty()) {
      waiting.emplace(step.path.key(), &step);
      continue;
    }
    const Action action = step.change.action;
    if (action == Action::restore) catch_up("/");
    if (action == Action::move) catch_up(step.to.key());
    if (action == Action::move || action == Action::remove) catch_up(step.path.key());
    apply(step);
  }
  catch_up("/");
}

/// Returns what was skipped.
std::vector<Problem> edit(Editor& editor, std::span<Commit::Step> steps, bool skip_invalid) {
  std::vector<Problem> faults;
  std::vector<Problem> skipped;
  in_binding_order(steps, [&](Commit::Step& step) {
    try {
      editor.apply(step);
    } catch (const Fault& fault) {
      const bool adds = step.change.action == Action::put || step.change.action == Action::mkdir;
      std::vector<Problem>& list = skip_invalid && adds && fault.code != "stale" ? skipped : faults;
      list.push_back({step.change.path, std::string(fault.code), fault.what()});
    }
  });
  if (!faults.empty()) refuse(std::move(faults));
  return skipped;
}

void append(std::vector<Problem>& list, const std::vector<Problem>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void warn_of_what_cannot_run(const Editor& editor, std::span<const Draft::Item* const> items,
                             std::vector<Problem>& warnings) {
  for (const Draft::Item* item : items) {
    const Commit::Step* step = editor.put_of(*item);
    if (step != nullptr && step->upload->has_wrong_ending) {
      warnings.push_back({item->path.text(), "wrong_ending",
                          fmt::format("{}: it is stored, but is not the {} that its ending says", step->source(),
                                      meta::name_of(item->path.kind()))});
    }
    if (step == nullptr || step->upload->unknown_types.empty()) continue;
    const std::vector<std::string>& types = step->upload->unknown_types;
    warnings.push_back({item->path.text(), "unknown_type",
                        fmt::format("{}: it is stored, but Samovar cannot run the type{} {}", step->source(),
                                    types.size() > 1 ? "s" : "", fmt::join(types, ", "))});
  }
}

}  // namespace

Commit::Commit(const Caller& caller, const meta::NodeTypes& types, Header header)
    : caller_(caller), types_(types), header_(std::move(header)) {
  require_text("the message", header_.message, max_message_bytes);
  require_text("the commit's id", header_.id, max_id_bytes);
  if (meta::trimmed(header_.message).empty()) throw Refusal(Reason::bad_request, "a commit needs a message");
}

Commit::Step& Commit::begin_step(Change change) {
  bytes_ += sizeof(Step) + 3 * (change.path.size() + change.to.size()) + change.source.size();
  if (steps_.size() == max_changes || bytes_ > max_commit_bytes) {
    throw Refusal(Reason::too_large, "a commit is limited to {} changes and {} MiB after compression; split it",
                  max_changes, max_commit_bytes >> 20);
  }
  if (!change.base) change.base = header_.base;
  Step& step = steps_.emplace_back(Step{std::move(change)});
  const Action action = step.change.action;
  try {
    step.path = meta::Path(step.change.path);
    step.to = meta::Path(step.change.to);
  } catch (const UserError& error) {
    step.malformed = step.change.source.empty() ? error.what() : fmt::format("{}: {}", step.source(), error.what());
    return step;
  }
  caller_.access.require(Right::write, step.path);
  if (action == Action::move) caller_.access.require(Right::write, step.to);
  if (action == Action::move || action == Action::restore) caller_.access.require(Right::read, step.path);
  return step;
}

void Commit::add(Change change, std::string_view bytes) {
  if (bytes.size() > meta::max_document_bytes) return add_oversized(std::move(change));
  Step& step = begin_step(std::move(change));
  if (step.change.action != Action::put || !step.malformed.empty()) return;
  try {
    step.upload = Upload::prepare(step.path, bytes, step.source(), types_);
    bytes_ += step.upload->bytes();
  } catch (const UserError& error) {
    step.malformed = error.what();
  }
}

void Commit::add_oversized(Change change) {
  Step& step = begin_step(std::move(change));
  step.malformed = fmt::format("{}: larger than the limit of {} MiB", step.source(), meta::max_document_bytes >> 20);
}

std::vector<const Draft::Item*> Commit::settle(Connection& sql, Draft& draft, Editor& editor,
                                               std::vector<Problem>& warnings) const try {
  editor.update_connections();
  std::vector<const Draft::Item*> items = draft.changed();
  Callers callers(sql, caller_.access, types_, draft, editor, items);
  if (callers.follow_moves()) items = draft.changed();

  warnings = editor.binder().warnings();
  std::vector<Problem> dangling = find_lost_connections(sql, caller_.access, draft, editor.binder(), items);
  callers.check(items, dangling, warnings);
  warn_of_what_cannot_run(editor, items, warnings);
  std::vector<Problem> faults = enforce_locks(sql, caller_, draft, items);
  append(header_.force ? warnings : faults, dangling);
  if (!faults.empty()) refuse(std::move(faults));
  return items;
} catch (const Fault& fault) {
  refuse({{"/", std::string(fault.code), fault.what()}});
}

Committed Commit::apply(Repository& repository) && {
  Committed done;
  repository.transact([&](Transaction& transaction) {
    if (std::optional<Committed> repeat = find_repeat(transaction.sql(), caller_.id, header_.id)) {
      done = std::move(*repeat);
      return;
    }
    for (const Step& step : steps_) {
      require_revision(step.change.base.value_or(0), transaction.head());
      require_revision(step.change.revision, transaction.head());
    }
    Draft draft(transaction);
    Editor editor(transaction, caller_.access, types_, draft, header_, steps_);
    done.skipped = edit(editor, steps_, header_.skip_invalid);
    done.unchanged = editor.unchanged();
    done.revision = transaction.head();
    const std::vector<const Draft::Item*> items = settle(transaction.sql(), draft, editor, done.warnings);
    if (items.empty()) return;

    done.revision = transaction.new_revision();
    transaction.sql().query(
        "insert into sv_revision (revision, author_id, author, committed_at, message, client_id) values (?,?,?,?,?,?)",
        {done.revision, caller_.id, caller_.access.user(), std::time(nullptr), header_.message,
         header_.id.empty() ? nullptr : Value(Bytes{header_.id})});
    editor.store_files(items);
    done.versions = draft.save(items, done.revision);
    update_listings(transaction.sql(), done.revision, done.versions);
    audit_commit(transaction.sql(), caller_, done.revision, done.versions);
  });
  return done;
}

}  // namespace samovar::store
