#pragma once

#include <functional>
#include <vector>

#include "cli/program/command.h"
#include "cli/working/scope.h"
#include "cli/working/settle.h"

namespace samovar::cli {

/// What an update did to one file, or could not do.
struct Outcome {
  bool is_conflict() const { return action == "conflict"; }

  std::string action;
  std::string name;
  std::string from;  ///< The name before, if it was another.
  std::vector<meta::Conflict> conflicts;
  std::string obstacle;
};

/// To the folder's server, or to the one of `--repo`, which then becomes the folder's.
Client connect(WorkingFolder& folder, const Arguments& arguments);

/// Brings the files that are `wanted` to the scope's revision, and saves the state. A file that has a conflict stays as
/// it is, and its incoming version waits.
std::vector<Outcome> update_files(WorkingFolder& folder, Client& client, const Scope& scope,
                                  const std::function<bool(const Local&)>& wanted);
/// The same for all files, new ones too, and for directories.
std::vector<Outcome> update_folder(WorkingFolder& folder, Client& client, const Scope& scope);

Outcome outcome_of(const Settlement& settlement);
/// Returns how many are conflicts.
int print_outcomes(const std::vector<Outcome>& outcomes, const Arguments& arguments);

}  // namespace samovar::cli
