#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "cli/program/command.h"
#include "meta/merge/merge.h"

namespace samovar::cli {

inline constexpr Option ours_option{"ours", '\0', "", "Take our side of each conflict that --choose leaves"};
inline constexpr Option theirs_option{"theirs", '\0', "", "Take their side of each conflict that --choose leaves"};
inline constexpr Option choose_option{"choose", '\0', "LIST", "By the conflicts' numbers, as in 1=theirs,2=ours"};
inline constexpr Option ask_option{"ask", '\0', "", "Ask about each conflict that the other options leave"};

/// How the user resolves the conflicts of one file.
class Choices {
 public:
  using Conflicts = std::vector<meta::Conflict>;

  /// Throws UsageError.
  explicit Choices(const Arguments& arguments);

  /// Calls `merge` with no choices, which fixes the numbers, and if need be again with them. Returns the conflicts by
  /// number; those that only a choice brought up come last.
  Conflicts apply(const std::function<Conflicts(const meta::Chooser&)>& merge) const;

  /// Merges three versions of a file with these choices.
  meta::Merged merged(const meta::FileVersion& base, const meta::FileVersion& ours,
                      const meta::FileVersion& theirs) const;

 private:
  std::optional<meta::Side> choose(const meta::Conflict& conflict, std::size_t number) const;

  std::map<std::size_t, meta::Side> numbered_;
  std::optional<meta::Side> rest_;
  bool asks_;
};

}  // namespace samovar::cli
