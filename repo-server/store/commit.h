#pragma once

#include <optional>
#include <string>
#include <vector>

#include "repo-server/store/caller.h"
#include "repo-server/store/draft.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/upload.h"

namespace samovar::store {

class Editor;

constexpr std::size_t max_changes = 200'000;
/// What the files of one commit may take in memory, compressed and outlined.
constexpr std::size_t max_commit_bytes = std::size_t{1} << 30;

/// docs/openapi.yaml says what each action does.
struct Change {
  enum class Action { put, mkdir, move, remove, restore };

  Action action = Action::put;
  std::string path;
  std::string source;  ///< For put: what to call the file in messages.
  std::string to;
  bool recursive = false;
  Revision revision = 0;
  std::optional<Revision> base;
};

/// Why one change cannot be made. The draft is not to be saved after it, unless the change was a put or a mkdir.
struct Fault : std::runtime_error {
  template <typename... Arguments>
  Fault(std::string_view problem, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)), code(problem) {}

  std::string_view code;
};

struct Committed {
  Revision revision = 0;
  std::vector<Version> versions;
  std::int64_t unchanged = 0;
  std::vector<Problem> warnings;
  std::vector<Problem> skipped;
  bool repeated = false;
};

/// Changes that are made all together or not at all. Not thread-safe.
class Commit {
 public:
  /// What to do with an embedded connection that differs from the shared one of its name.
  enum class Connections { ask, shared, own, update };

  struct Header {
    std::string message;
    std::string id;  ///< The client's. If the caller has committed it before, nothing changes.
    std::optional<Revision> base;
    bool skip_invalid = false;
    bool force = false;  ///< Leaves references dangling, with a warning.
    Connections connections = Connections::ask;
    std::optional<meta::Path> kettle_repository;  ///< Where the commit puts the root of one.
  };

  /// A change with what could be checked without the repository.
  struct Step {
    const std::string& source() const { return change.source.empty() ? change.path : change.source; }

    Change change;
    meta::Path path;
    meta::Path to;
    std::optional<Upload> upload;
    std::string malformed;  ///< Why, if it is.
  };

  /// `caller` and `types` must outlast the commit.
  Commit(const Caller& caller, const meta::NodeTypes& types, Header header);

  /// `bytes` are those of a put. Throws Forbidden, or a Refusal past a limit; other faults wait for apply().
  void add(Change change, std::string_view bytes = {});
  /// A put whose file was not read, as it is over the limit.
  void add_oversized(Change change);

  /// Throws a Refusal that names every fault.
  Committed apply(Repository& repository) &&;

 private:
  Step& begin_step(Change change);
  /// Makes the changes that follow from the steps, and checks the whole. Returns all that has changed.
  std::vector<const Draft::Item*> settle(Connection& sql, Draft& draft, Editor& editor,
                                         std::vector<Problem>& warnings) const;

  const Caller& caller_;
  const meta::NodeTypes& types_;
  Header header_;
  std::vector<Step> steps_;
  std::size_t bytes_ = 0;
};

}  // namespace samovar::store
