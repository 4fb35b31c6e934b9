#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/working/survey.h"
#include "meta/merge/merge.h"

/// Brings the server's version into a file. Every step is harmless when repeated, so a command that was cut short
/// need only be run again.
namespace samovar::cli {

/// What would become of a file that has an incoming version.
struct Settlement {
  /// Changes nothing.
  Settlement(const WorkingFolder& folder, Local file, const meta::Chooser& choose = {});

  bool is_clean() const { return obstacle.empty() && merged.is_resolved(); }

  Local local;
  std::optional<std::string> found;  ///< The file's bytes now.
  std::string target;                ///< Its name afterwards. Empty for no file.
  meta::Merged merged;
  std::string obstacle;  ///< What no choice can put right.
  std::string action;    ///< For the user: updated, merged, deleted and so on.

 private:
  void plan_deletion(const meta::Arbiter& arbiter);
  void plan_merge(const WorkingFolder& folder, const meta::Chooser& choose);
};

/// Carries out those that are clean, unless it finds an obstacle. Their `tracked` is then null. The state is not saved.
void settle(WorkingFolder& folder, std::vector<Settlement>& settlements);

}  // namespace samovar::cli
