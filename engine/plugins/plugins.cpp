#include "engine/plugins/plugins.h"

#include <algorithm>
#include <future>

#include <sys/stat.h>

#include "engine/modules/module.h"
#include "engine/plugins/declaration.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/environment.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

namespace fs = std::filesystem;

/// Differs whenever the file does.
std::string stamp_of(const fs::path& file) {
  struct stat about {};
  if (stat(file.c_str(), &about) != 0) return "none;";
  return fmt::format("{} {} {}.{};", about.st_ino, about.st_size, about.st_ctim.tv_sec, about.st_ctim.tv_nsec);
}

}  // namespace

/// One plugin's folder, for as long as its files stay the same.
class Plugins::Slot {
 public:
  explicit Slot(const fs::path& folder)
      : stamp_(stamp_of(folder / Manifest::file_name)), manifest_(std::make_shared<Manifest>(Manifest::read(folder))) {
    stamp_ += stamp_of_named_files();
  }

  const Manifest& manifest() const { return *manifest_; }
  bool is_current() const {
    return stamp_ == stamp_of(manifest_->folder / Manifest::file_name) + stamp_of_named_files();
  }

  Plugin faulty(std::string fault) const { return {manifest_, nullptr, std::move(fault)}; }

  Plugin examine() {
    if (!manifest_->fault.empty()) return faulty(manifest_->fault);
    std::call_once(first_probe_, [&] { probe(); });
    const std::lock_guard lock(mutex_);
    return fault_.empty() ? Plugin{manifest_, type_.get()} : faulty(fault_);
  }

  void retry() {
    std::unique_lock lock(mutex_);
    if (fault_.empty() || type_) return;
    lock.unlock();
    probe();
  }

  void condemn(std::string_view fault) {
    const std::lock_guard lock(mutex_);
    fault_ = output_as_text(fault);
  }

 private:
  std::string stamp_of_named_files() const { return stamp_of(manifest_->library) + stamp_of(manifest_->icon_file); }

  void probe() {
    try {
      std::shared_ptr<const meta::NodeType> type = probe_plugin(*manifest_);
      const std::lock_guard lock(mutex_);
      if (!type_) type_ = std::move(type);
      fault_.clear();
    } catch (const std::exception& error) {
      condemn(error.what());
    }
  }

  std::string stamp_;
  std::shared_ptr<const Manifest> manifest_;
  std::once_flag first_probe_;
  std::mutex mutex_;  ///< Guards the rest.
  std::shared_ptr<const meta::NodeType> type_;
  std::string fault_;
};

Plugins& Plugins::instance() {
  static Plugins plugins;
  return plugins;
}

std::vector<fs::path> Plugins::added_folders() {
  const std::string listed = environment("SAMOVAR_PLUGINS");
  std::vector<fs::path> found;
  for (const std::string_view folder : meta::split(listed, ':')) {
    if (std::error_code ignored; !folder.empty()) found.push_back(fs::absolute(folder, ignored));
  }
  return found;
}

std::vector<fs::path> Plugins::folders() {
  std::vector<fs::path> found = added_folders();
  found.push_back(engine_folder() / "plugins");
  return found;
}

std::vector<fs::path> Plugins::plugin_folders() {
  std::vector<fs::path> found;
  for (const fs::path& folder : folders()) {
    const auto first = std::ssize(found);
    std::error_code error;
    for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
      std::error_code ignored;
      const bool is_hidden = at->path().filename().native().starts_with('.');
      if (!is_hidden && at->is_directory(ignored) && std::ranges::count(found, at->path()) == 0) found.push_back(*at);
    }
    std::sort(found.begin() + first, found.end());
  }
  return found;
}

Plugins::Slots Plugins::current() {
  // A document full of unknown types asks thousands of times in a row.
  constexpr std::chrono::milliseconds still_fresh(2);
  const std::lock_guard lock(mutex_);
  if (looked_at_ && std::chrono::steady_clock::now() < *looked_at_ + still_fresh) return slots_;
  Slots earlier = slots_;
  Slots found;
  for (const fs::path& folder : plugin_folders()) {
    const auto known = std::ranges::find(earlier, folder, [](const auto& slot) { return slot->manifest().folder; });
    if (known != earlier.end() && (*known)->is_current()) {
      found.push_back(*known);
      earlier.erase(known);
    } else {
      found.push_back(std::make_shared<Slot>(folder));
    }
  }
  retired_.insert(retired_.end(), earlier.begin(), earlier.end());
  looked_at_ = std::chrono::steady_clock::now();
  return slots_ = std::move(found);
}

/// The first that offers the type. One whose manifest is faulty, as after an upgrade, gives way to any other.
std::shared_ptr<Plugins::Slot> Plugins::chosen(const Slots& slots, Extension kind, std::string_view id) {
  std::shared_ptr<Slot> faulty;
  for (const std::shared_ptr<Slot>& slot : slots) {
    if (slot->manifest().kind != kind || meta::name_key(slot->manifest().id) != meta::name_key(id)) continue;
    if (slot->manifest().fault.empty()) return slot;
    if (!faulty) faulty = slot;
  }
  return faulty;
}

std::optional<Plugin> Plugins::find(Extension kind, std::string_view id) {
  const std::shared_ptr<Slot> slot = chosen(current(), kind, id);
  return slot ? std::optional(slot->examine()) : std::nullopt;
}

std::vector<Plugin> Plugins::all() {
  const Slots slots = current();
  const auto judge = [&](Slot& slot) {
    const Manifest& manifest = slot.manifest();
    if (!manifest.kind || !manifest.fault.empty()) return slot.examine();
    if (Registry::instance().built_in(*manifest.kind, manifest.id) != nullptr)
      return slot.faulty(fmt::format("a built-in {} has its id", name_of(*manifest.kind)));
    const std::shared_ptr<Slot> first = chosen(slots, *manifest.kind, manifest.id);
    if (first.get() == &slot) return slot.examine();
    return slot.faulty(fmt::format("the plugin in {} has its id, and comes first", first->manifest().shown_folder()));
  };
  // Side by side, so that two that hang take no longer than one.
  std::vector<std::future<Plugin>> verdicts;
  verdicts.reserve(slots.size());
  for (const std::shared_ptr<Slot>& slot : slots) verdicts.push_back(std::async(judge, std::ref(*slot)));
  std::vector<Plugin> plugins;
  plugins.reserve(verdicts.size());
  for (std::future<Plugin>& verdict : verdicts) plugins.push_back(verdict.get());
  return plugins;
}

void Plugins::retry_broken() {
  for (const std::shared_ptr<Slot>& slot : current()) slot->retry();
}

const meta::NodeType* Plugins::load(Extension kind, std::string_view id) {
  const std::shared_ptr<Slot> slot = chosen(current(), kind, id);
  const meta::NodeType* declared = slot ? slot->examine().type : nullptr;
  if (declared == nullptr || !may_load_) return declared;
  const std::lock_guard lock(loading_);
  try {
    const fs::path& library = slot->manifest().library;
    auto found = loaded_.find(library);
    if (found == loaded_.end()) found = loaded_.emplace(library, load_plugin_library(library)).first;
    const auto& [its_kind, type] = found->second;
    if (its_kind == kind && meta::name_key(type->id) == meta::name_key(id)) return type;
    throw UserError("this process has loaded another plugin from the same file");
  } catch (const UserError& error) {
    slot->condemn(error.what());
    return nullptr;
  }
}

}  // namespace samovar::engine
