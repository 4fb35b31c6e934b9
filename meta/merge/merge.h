#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "meta/diff/diff.h"

/// Brings together two versions that were made from one, on the terms of diff().
namespace samovar::meta {

enum class Side { ours, theirs };

/// Something that the two sides changed in different ways. No text holds a secret.
struct Conflict {
  Site site;
  std::string base;
  std::string ours;
  std::string theirs;
  std::vector<Hunk> hunks;  ///< From ours to theirs, for text of several lines.
  std::optional<Side> chosen;
};

/// Is asked about each conflict in turn, and need not answer. An answer may lead to a further conflict.
using Chooser = std::function<std::optional<Side>(const Conflict&)>;

struct Merged {
  bool is_resolved() const;

  /// Ours, with their changes spliced in. A valid file in any case: where no side was chosen, it has ours.
  std::string bytes;
  std::vector<Conflict> conflicts;
};

/// With an empty base, two files that differ are one conflict. Throws UserError as diff() does.
Merged merge(const FileVersion& base, const FileVersion& ours, const FileVersion& theirs, const NodeTypes& types,
             const Chooser& choose = {});

/// Puts conflicts to a chooser, and lists them.
class Arbiter {
 public:
  Arbiter(const Chooser& choose, std::vector<Conflict>& conflicts) : choose_(choose), conflicts_(conflicts) {}

  bool takes_theirs(Conflict conflict) const;

 private:
  const Chooser& choose_;
  std::vector<Conflict>& conflicts_;
};

}  // namespace samovar::meta
