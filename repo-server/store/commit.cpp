#include "repo-server/store/commit.h"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/editor.h"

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
                  faults.size() == 1 ? faults.front().message : fmt::format("{} changes are at fault", faults.size()));
  refusal.problems = std::move(faults);
  throw std::move(refusal);
}

/// Returns what was skipped.
std::vector<Problem> edit(Editor& editor, std::span<Commit::Step> steps, bool skip_invalid) {
  std::vector<Problem> faults;
  std::vector<Problem> skipped;
  for (Commit::Step& step : steps) {
    try {
      editor.apply(step);
    } catch (const Fault& fault) {
      const bool adds = step.change.action == Action::put || step.change.action == Action::mkdir;
      std::vector<Problem>& list = skip_invalid && adds && fault.code != "stale" ? skipped : faults;
      list.push_back({step.change.path, std::string(fault.code), fault.what()});
    }
  }
  if (!faults.empty()) refuse(std::move(faults));
  return skipped;
}

std::vector<Problem> find_warnings(const Editor& editor, Draft& draft, std::span<const Draft::Item* const> items,
                                   const auth::Access& access) {
  std::vector<meta::Path> callees;
  for (const Draft::Item* item : items) {
    if (const Commit::Step* step = editor.put_of(*item)) {
      for (const Upload::Call& call : step->upload->calls) callees.push_back(call.callee);
    }
  }
  draft.load(callees);

  std::vector<Problem> warnings;
  for (const Draft::Item* item : items) {
    const Commit::Step* step = editor.put_of(*item);
    if (step == nullptr) continue;
    for (const Upload::Call& call : step->upload->calls) {
      if (!access.allows(Right::read, call.callee) || draft.at(call.callee) != nullptr) continue;
      warnings.push_back({item->path.text(), "missing_callee",
                          fmt::format("{}:{}: '{}' calls {}, which is not in the repository", step->source(), call.line,
                                      call.node, call.callee.text())});
    }
    if (const std::vector<std::string>& types = step->upload->unknown_types; !types.empty()) {
      warnings.push_back({item->path.text(), "unknown_type",
                          fmt::format("{}: it is stored, but Samovar cannot run the type{} {}", step->source(),
                                      types.size() > 1 ? "s" : "", fmt::join(types, ", "))});
    }
  }
  return warnings;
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
    Editor editor(transaction, caller_.access, draft, steps_);
    done.skipped = edit(editor, steps_, header_.skip_invalid);
    done.unchanged = editor.unchanged();
    done.revision = transaction.head();
    const std::vector<const Draft::Item*> items = draft.changed();
    if (items.empty()) return;

    done.warnings = find_warnings(editor, draft, items, caller_.access);
    done.revision = transaction.new_revision();
    transaction.sql().query(
        "insert into sv_revision (revision, author_id, author, committed_at, message, client_id) values (?,?,?,?,?,?)",
        {done.revision, caller_.id, caller_.access.user(), std::time(nullptr), header_.message,
         header_.id.empty() ? nullptr : Value(Bytes{header_.id})});
    editor.store_files(items);
    done.versions = draft.save(items, done.revision);
    audit_commit(transaction.sql(), caller_, done.revision, done.versions);
  });
  return done;
}

}  // namespace samovar::store
