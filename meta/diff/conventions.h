#pragma once

#include <optional>
#include <string_view>

#include "meta/diff/part.h"

/// What Kettle's files have in common, whatever the types in them. Tags are given in small letters.
namespace samovar::meta {

/// The element that a convention's path starts from. A transformation's `<info>` is left out of paths.
enum class Holder { document, step, entry, note, parameter, connection, error_handling, condition, other };

struct Convention {
  enum class Use { text, flag, layout, noise, list };

  Holder holder;
  std::string_view path;
  std::string_view label;
  Use use = Use::text;
  std::string_view usual;
  std::optional<Subject> subject;  ///< Of a list's items.
};

const Convention* find_convention(Holder holder, std::string_view path);
Holder holder_of(Subject subject);

/// Whether an undeclared element is an item of a list, even if it is the only one.
Part::Listing conventional_listing(std::string_view parent_tag, std::string_view tag, bool has_children);
/// The child that names an item, or a missing part.
const Part& conventional_key(const Part& item);

/// SQL, a script or prose, in which the kind of line end is only the mark of the machine that saved it.
bool holds_script(std::string_view tag);
/// Whether a lone line break in this element is its value, and not the indentation of an empty list.
bool may_hold_line_break(std::string_view tag);

/// What Kettle assumes of the setting `tag` of a column of a log table.
std::string_view usual_of_log_column(std::string_view table_tag, std::string_view id, std::string_view tag);

/// Whether the setting at this path below a step names another step of the same transformation.
bool names_step(std::string_view path);

}  // namespace samovar::meta
