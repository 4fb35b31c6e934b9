#pragma once

#include <string>
#include <vector>

#include "cli/working/folder.h"

namespace samovar::cli {

/// What has become of a file or directory of a working folder.
struct Local {
  /// `resaved` differs only in what Spoon itself changes in a file repository. `ignored` cannot be committed.
  enum class State { unchanged, resaved, layout, modified, added, deleted, ignored };

  bool is_moved() const { return tracked != nullptr && name != tracked->base.name; }
  bool is_in_conflict() const { return tracked != nullptr && tracked->incoming; }
  bool has_work() const { return is_moved() || (state > State::resaved && state != State::ignored); }

  std::string name;
  State state = State::unchanged;
  Tracked* tracked = nullptr;  ///< Null for a directory, and for a file that is new.
  bool is_directory = false;
  std::string remark;
};

/// Every file, and the directories that were added or deleted, by name.
std::vector<Local> survey(WorkingFolder& folder);

/// The files and folders that a command's operands name. With none, everything.
class Selection {
 public:
  /// Throws UserError for an operand that names none of `locals`.
  Selection(const WorkingFolder& folder, const std::vector<std::string>& operands, const std::vector<Local>& locals);

  bool has(const Local& local) const;
  /// Whether an operand is that very file.
  bool names(const Local& local) const { return names_.contains(local.name); }
  void add(const std::string& name) { names_.insert(name); }

 private:
  std::set<std::string> names_;
};

}  // namespace samovar::cli
