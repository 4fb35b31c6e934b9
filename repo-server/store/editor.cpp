#include "repo-server/store/editor.h"

#include <algorithm>

#include "meta/error.h"

namespace samovar::store {
namespace {

using auth::Right;
using Item = Draft::Item;

/// Case folding can make a key longer than its path, and the databases index only so much.
constexpr std::size_t max_key_bytes = 2048;

meta::Path child_of(const meta::Path& parent, std::string_view name) {
  try {
    meta::Path path = parent / name;
    if (path.key().size() > max_key_bytes) throw UserError("the path '{:.40}…' is too long", path.text());
    return path;
  } catch (const UserError& error) {
    throw Fault("malformed", "{}", error.what());
  }
}

Fault taken(const Item& item) { return {"collision", "{} is already a {}", item.path.text(), item.kind}; }

/// A bound copy is never used, so a placeholder in it need not stand for anything. Spoon copies that of the shared
/// connection into each file that uses it. Such a placeholder stays in the file as plain text.
void ignore_in_bound_copies(Upload& upload, const Bindings& bindings, const Secrets& before) {
  meta::Concealed& file = upload.concealed;
  std::set<std::pair<std::string_view, std::string_view>> known;
  for (const meta::Secret& secret : before) known.emplace(secret.placeholder, secret.scope);
  std::map<int, const Upload::Embedded*> bound_by_last_line;
  for (const Upload::Embedded& copy : upload.connections) {
    const Binding* binding = find_binding(bindings, copy.name);
    if (binding != nullptr && binding->connection != 0) bound_by_last_line[copy.last_line] = &copy;
  }
  const auto is_ignored = [&](const meta::Concealed::Unfilled& place) {
    const meta::Secret& secret = file.secrets[place.index];
    const auto copy = bound_by_last_line.lower_bound(place.line);
    return copy != bound_by_last_line.end() && copy->second->line <= place.line &&
           !known.contains({secret.placeholder, secret.scope});
  };

  Secrets secrets;
  std::vector<meta::Concealed::Unfilled> unfilled;
  auto next = file.unfilled.begin();
  for (std::size_t index = 0; index < file.secrets.size(); ++index) {
    if (next != file.unfilled.end() && next->index == index) {
      const meta::Concealed::Unfilled& place = *next++;
      if (is_ignored(place)) continue;
      unfilled.push_back({secrets.size(), place.line, place.quoting});
    }
    secrets.push_back(std::move(file.secrets[index]));
  }
  file.secrets = std::move(secrets);
  file.unfilled = std::move(unfilled);
}

/// A copy as a file of its own, where no placeholder needs a number to tell it from another connection's.
std::string as_shared_file(std::string markup) {
  constexpr std::size_t digits = 8;
  for (std::size_t at = 0; (at = markup.find(meta::placeholder_prefix, at)) != std::string::npos;) {
    at = std::min(at + meta::placeholder_prefix.size() + digits, markup.size());
    if (markup[at] == '_') markup.erase(at, markup.find_first_not_of("_0123456789", at) - at);
  }
  return "  " + markup + "\n";
}

}  // namespace

Editor::Editor(Transaction& transaction, const auth::Access& access, const meta::NodeTypes& types, Draft& draft,
               const Commit::Header& header, std::span<const Commit::Step> steps)
    : transaction_(transaction),
      access_(access),
      types_(types),
      draft_(draft),
      base_(header.base),
      binder_(transaction, access, draft, header, steps, [this](const Item& item) { return file_of(item); }) {
  std::vector<meta::Path> paths;
  std::vector<const PackedBlob*> blobs;
  for (const Commit::Step& step : steps) {
    paths.push_back(step.path);
    if (step.upload) blobs.push_back(&step.upload->blob);
  }
  draft_.load(paths);
  blob_ids_ = find_blobs(transaction_.sql(), blobs);
}

void Editor::apply(Commit::Step& step) {
  if (!step.malformed.empty()) throw Fault("malformed", "{}", step.malformed);
  check_base(step.path, step.change.base);
  switch (step.change.action) {
    case Change::Action::put: return put(step);
    case Change::Action::mkdir: return mkdir(step.path);
    case Change::Action::move: return move(step.path, step.to);
    case Change::Action::remove: return remove(step.path, step.change.recursive);
    case Change::Action::restore: return restore(step);
  }
}

void Editor::put(Commit::Step& step) {
  Item* item = draft_.at(step.path);
  if (item != nullptr && item->is_directory()) throw taken(*item);
  if (const auto earlier = puts_.find(item); earlier != puts_.end()) {
    throw Fault("collision", "{} and {} would both be {}", earlier->second.step->source(), step.source(),
                item->path.text());
  }
  const Id earlier = item != nullptr ? item->content.bindings : 0;
  Binder::Decision decision = binder_.decide(step, earlier);
  Content content = content_for(step, item, decision.bindings);

  if (item == nullptr) item = &draft_.add(make_way(step.path), meta::name_of(step.path.kind()));
  content.bindings = binder_.accept(std::move(decision), earlier);
  if (item->content == content) ++unchanged_;
  item->content = content;
  puts_[item] = {&step, content};
}

void Editor::rewrite(Item& item, std::string_view bytes, const std::string& source) {
  Commit::Step& step = rewrites_.emplace_back(Commit::Step{{.path = item.path.text(), .source = source}, item.path});
  step.upload = Upload::prepare(item.path, bytes, source, types_);
  step.upload->unknown_types.clear();
  const PackedBlob* blob = &step.upload->blob;
  blob_ids_.merge(find_blobs(transaction_.sql(), {&blob, 1}));
  Content content = content_for(step, &item, binder_.bindings(item.content.bindings));
  content.bindings = item.content.bindings;
  item.content = content;
  puts_[&item] = {&step, content};
}

void Editor::update_connections() {
  for (const auto& [artifact, update] : binder_.updates()) {
    Item& shared = *update.shared;
    if (!shared.exists) continue;
    // A base of 0 says only that the document is new.
    const Revision base = update.step->change.base.value_or(0) > 0 ? *update.step->change.base : base_.value_or(0);
    if (base > 0) check_base(shared.path, base);
    const std::string source = fmt::format("{} (from {})", shared.path.text(), update.step->source());
    try {
      rewrite(shared, as_shared_file(update.copy->markup), source);
    } catch (const UserError& error) {
      throw Fault("malformed", "{}", error.what());
    }
  }
}

std::string Editor::file_of(const Item& item) const {
  if (const Commit::Step* step = put_of(item)) return step->upload->blob.unpacked();
  return std::move(read_blobs(transaction_.sql(), {&item.content.blob, 1}).at(item.content.blob));
}

Content Editor::content_for(Commit::Step& step, const Item* item, const Bindings& bindings) {
  const PackedBlob& blob = step.upload->blob;
  const auto [known, is_new] = blob_ids_.try_emplace(blob.sha256);
  if (is_new) new_blobs_.insert(known->second = transaction_.new_id());
  return {known->second, blob.size, secrets_of(step, known->second, item, bindings)};
}

Secrets Editor::secrets_in(const Item& item) const {
  const Id id = item.content.secrets;
  if (new_secrets_.contains(id)) return put_of(item)->upload->concealed.secrets;
  return id != 0 ? read_secrets(transaction_.sql(), transaction_.keys(), {&id, 1})[id] : Secrets();
}

Id Editor::secrets_of(Commit::Step& step, Id blob, const Item* item, const Bindings& bindings) {
  meta::Concealed& file = step.upload->concealed;
  if (file.secrets.empty()) return 0;
  const Content earlier = item != nullptr ? item->content : Content();
  const bool same_blob = earlier.blob == blob && earlier.secrets != 0;
  if (same_blob && file.unfilled.size() == file.secrets.size()) return earlier.secrets;

  const Secrets before = item != nullptr ? secrets_in(*item) : Secrets();
  if (!file.unfilled.empty()) ignore_in_bound_copies(*step.upload, bindings, before);
  if (file.secrets.empty()) return 0;
  try {
    file.fill_from(before, step.source());
  } catch (const UserError& error) {
    throw Fault("placeholder", "{}", error.what());
  }
  // Without the right to read a password, "unchanged" must not confirm a guess at it.
  if (same_blob && file.secrets == before && access_.allows(Right::secrets, step.path)) return earlier.secrets;
  return *new_secrets_.insert(transaction_.new_id()).first;
}

void Editor::mkdir(const meta::Path& path) {
  const Item* item = draft_.at(path);
  if (item == nullptr) {
    draft_.add(make_way(path), directory_kind);
  } else if (!item->is_directory()) {
    throw taken(*item);
  }
}

void Editor::move(const meta::Path& from, const meta::Path& to) {
  Item& top = existing(from);
  // The same key is a change of spelling.
  if (to != from) {
    if (const Item* other = draft_.at(to)) throw taken(*other);
    if (to.is_within(from)) throw Fault("collision", "{} cannot be moved into itself", from.text());
  }
  if (!top.is_directory() && to.kind() != from.kind()) {
    throw Fault("malformed", "{} is a {}, but {} is the name of a {}", from.text(), top.kind, to.text(),
                meta::name_of(to.kind()));
  }
  std::vector<Item*> items = top.is_directory() ? draft_.below(from) : std::vector<Item*>();
  items.insert(items.begin(), &top);
  const std::size_t stem = top.path.text().size();
  const meta::Path target = make_way(to);
  std::vector<meta::Path> paths;
  for (const Item* item : items) {
    paths.push_back(child_of(target, item->path.text().substr(stem)));
    guard_secrets(item->content, access_, item->path, paths.back());
  }
  draft_.load(paths);
  for (Item* item : items) draft_.remove(*item);
  for (std::size_t index = 0; index < items.size(); ++index) draft_.put_back(*items[index], paths[index]);
}

void Editor::remove(const meta::Path& path, bool recursive) {
  Item& top = existing(path);
  if (top.is_directory()) {
    const std::vector<Item*> held = draft_.below(path);
    if (!held.empty() && !recursive) throw Fault("not_empty", "the directory {} is not empty", top.path.text());
    for (Item* item : held) draft_.remove(*item);
  }
  draft_.remove(top);
}

void Editor::restore(const Commit::Step& step) {
  const Revision revision = step.change.revision;
  const auth::Access then = access_.in(revision);
  then.require(Right::read, step.path);
  const std::optional<Version> top = find_version(transaction_.sql(), step.path, revision);
  if (!top) throw Fault("missing", "nothing was at {} in revision {}", step.path.text(), revision);
  std::vector<Version> versions = list_versions(transaction_.sql(), step.path, revision, {.recursive = true});
  versions.insert(versions.begin(), *top);
  std::vector<meta::Path> paths;
  paths.reserve(versions.size());
  for (const Version& version : versions) paths.emplace_back(version.path);
  draft_.load(paths);

  std::map<const Item*, std::string_view> restored;
  for (const Version& version : versions) {
    Item& item = revive(version);
    if (item.is_directory()) continue;
    const Content content = content_of(version);
    guard_secrets(content, then, meta::Path(version.path), item.path);
    if (!item.path.is_within(step.path)) {
      if (!access_.allows(Right::read, item.path)) {
        throw Fault("missing", "{} has been moved to a directory that you cannot read", version.path);
      }
      access_.require(Right::write, item.path);
      check_base(item.path, step.change.base);
    }
    if (const auto [other, added] = restored.emplace(&item, version.path); !added) {
      throw Fault("collision", "{} and {} would both be restored at {}", other->second, version.path, item.path.text());
    }
    item.content = content;
    item.restored = true;
  }
}

/// The item itself if it still exists, else whatever of its kind has taken its path, else the item put back.
Item& Editor::revive(const Version& version) {
  Item& item = draft_.with_id(version.artifact);
  if (item.exists) return item;
  const meta::Path path(version.path);
  if (Item* successor = draft_.at(path)) {
    if (successor->kind != version.kind) throw taken(*successor);
    return *successor;
  }
  draft_.put_back(item, make_way(path));
  item.restored = true;
  return item;
}

void Editor::check_base(const meta::Path& path, std::optional<Revision> base) {
  if (base == 0) {
    if (draft_.was_taken(path) && draft_.changed_in(path) > 0) {
      throw Fault("stale", "{} exists already", path.text());
    }
  } else if (base && draft_.changed_in(path) > *base) {
    throw Fault("stale", "{} was changed in revision {}, after you read it at revision {}", path.text(),
                draft_.changed_in(path), *base);
  }
}

Item& Editor::existing(const meta::Path& path) {
  if (path.is_root()) throw Fault("malformed", "the root cannot be moved or deleted");
  Item* item = draft_.at(path);
  if (item == nullptr) throw Fault("missing", "{} does not exist", path.text());
  return *item;
}

meta::Path Editor::spelt(const meta::Path& path) {
  const meta::Path parent = path.parent();
  const Item* item = draft_.at(parent);
  if (item != nullptr && !item->is_directory()) {
    throw Fault("collision", "{} is a {}, so it cannot hold {}", item->path.text(), item->kind, path.name());
  }
  return child_of(item != nullptr ? item->path : spelt(parent), path.name());
}

meta::Path Editor::make_way(const meta::Path& path) {
  meta::Path free = spelt(path);
  std::vector<meta::Path> missing;
  for (meta::Path parent = free.parent(); draft_.at(parent) == nullptr; parent = parent.parent()) {
    access_.require(Right::write, parent);
    missing.push_back(parent);
  }
  for (const meta::Path& parent : missing) draft_.add(parent, directory_kind);
  return free;
}

/// Nobody may carry a secret that they cannot read to where they can, or to where they can make a run print it.
void Editor::guard_secrets(const Content& content, const auth::Access& then, const meta::Path& from,
                           const meta::Path& to) const {
  if (content.secrets == 0 || then.allows(Right::secrets, from)) return;
  for (const Right right : {Right::secrets, Right::run}) {
    if (access_.allows(right, to)) then.require(right, from);
  }
}

const Commit::Step* Editor::put_of(const Item& item) const {
  const auto found = puts_.find(&item);
  return found != puts_.end() && item.exists && found->second.content == item.content ? found->second.step : nullptr;
}

void Editor::store_files(std::span<const Item* const> items) {
  std::map<Id, const PackedBlob*> blobs;
  std::map<Id, const PackedBlob*> new_blobs;
  std::map<Id, const Outline*> outlines;
  std::map<Id, const Secrets*> secrets;
  for (const Item* item : items) {
    const Commit::Step* step = put_of(*item);
    if (step == nullptr) continue;
    const Upload& upload = *step->upload;
    const Content& content = item->content;
    blobs[content.blob] = &upload.blob;
    if (new_blobs_.contains(content.blob)) new_blobs[content.blob] = &upload.blob;
    if (upload.outline) outlines[content.blob] = &*upload.outline;
    if (new_secrets_.contains(content.secrets)) secrets[content.secrets] = &upload.concealed.secrets;
  }
  Connection& sql = transaction_.sql();
  insert_blobs(sql, new_blobs);
  insert_outlines(sql, std::move(outlines));
  if (!secrets.empty()) insert_secrets(sql, transaction_.key(), secrets);
  binder_.store(items);
  check_blobs(sql, blobs);
}

}  // namespace samovar::store
