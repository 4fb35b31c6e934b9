#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "meta/node_type.h"

/// What differs between two versions of a file, in the user's terms. docs/working-folders.md says what counts as a
/// change. No text in a result holds a secret.
namespace samovar::meta {

/// One version of a file. No bytes stand for no file.
struct FileVersion {
  std::string_view bytes;
  std::string name;  ///< For messages. Its ending says what kind of file this is.
};

enum class Subject {
  file,
  document,
  step,
  entry,
  hop,
  note,
  parameter,
  error_handling,
  connection,
  slave_server,
  partition_schema,
  cluster_schema,
};

/// "step", "slave server" and so on.
std::string_view name_of(Subject subject);

/// Where a change or a conflict is.
struct Site {
  Subject subject = Subject::file;
  std::string name;     ///< The subject's, in the newer version.
  std::string title;    ///< "Filter rows 'big'".
  std::string setting;  ///< "Fields 'qty', Type". Empty for the subject as a whole.
};

/// Lines that differ, with a few around them.
struct Hunk {
  std::size_t before_line = 0;
  std::size_t after_line = 0;
  std::vector<std::string> lines;  ///< Each begins with a space, `-` or `+`.
};

struct Change {
  /// `layout` is a box or a note that was moved or restyled, which no run notices.
  enum class Action { added, removed, changed, renamed, reordered, layout };

  Site site;
  Action action = Action::changed;
  /// Equal for a change that cannot be shown, as of a secret.
  std::string before;
  std::string after;
  bool is_expression = false;
  std::vector<Hunk> hunks;            ///< Instead of `before` and `after`, for text of several lines.
  std::vector<std::string> settings;  ///< Of a step, entry or connection that was added.
};

std::string_view name_of(Change::Action action);
/// One line, such as "Filter rows 'big': amount > 100 → 250".
std::string describe(const Change& change);
std::string describe(const Site& site);

/// Throws UserError if a Kettle file is malformed, or the two are of different kinds.
std::vector<Change> diff(const FileVersion& before, const FileVersion& after, const NodeTypes& types);

}  // namespace samovar::meta
