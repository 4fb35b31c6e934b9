#include "cli/importing/absolute_calls.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

#include "cli/program/absolute_paths.h"
#include "cli/terminal.h"
#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/retarget.h"
#include "meta/text.h"
#include "meta/variable_syntax.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

struct Target {
  meta::Path path;
  std::string origin;
};
/// By the key of the path below the destination.
using Targets = std::map<std::string, Target>;

const Target* find_target(const meta::Callee& callee, const Targets& targets) {
  if (callee.by() != meta::Callee::By::file || !is_absolute(callee.file) || meta::has_variable(callee.file)) {
    return nullptr;
  }
  const std::string file = fs::path(callee.target(with_slashes)).lexically_normal();
  const std::string key = meta::name_key(file);
  for (std::size_t slash = key.find('/'); slash != std::string::npos; slash = key.find('/', slash + 1)) {
    const auto found = targets.find(key.substr(slash));
    if (found == targets.end()) continue;
    std::error_code ignored;
    const bool is_another = fs::exists(file, ignored) && !fs::equivalent(file, found->second.origin, ignored);
    return is_another ? nullptr : &found->second;
  }
  return nullptr;
}

std::string rewritten(const std::string& bytes, const meta::Path& path, const Targets& targets) try {
  const meta::Document document(bytes, path.text());
  std::vector<meta::Edit> edits;
  for (const meta::Call& call : meta::find_calls(document, engine::Registry::instance())) {
    const Target* target = find_target(call.callee, targets);
    if (target == nullptr || target->path.text() == call.callee.file) continue;
    std::ranges::move(meta::retarget(call, path, target->path), std::back_inserter(edits));
    fmt::print(stderr, "rewritten: {}\n",
               printable(fmt::format("{}: {} is now {}", path.text(), call.callee.file, target->path.text())));
  }
  return edits.empty() ? bytes : document.xml().edited(std::move(edits));
} catch (const UserError&) {
  return bytes;  // The commit names what is malformed.
}

}  // namespace

void rewrite_absolute_calls(ImportSource& source, const meta::Path& destination) {
  const auto targets = std::make_shared<Targets>();
  for (ImportSource::Item& item : source.items) {
    if (!item.read || !item.path.is_runnable()) continue;
    const std::string below = item.path.text().substr(destination.is_root() ? 0 : destination.text().size());
    targets->emplace(meta::name_key(below), Target{item.path, item.origin});
    item.read = [targets, path = item.path, read = std::move(item.read)] { return rewritten(read(), path, *targets); };
  }
}

}  // namespace samovar::cli
