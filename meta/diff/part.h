#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "meta/diff/diff.h"
#include "meta/xml.h"

namespace samovar::meta {

/// What an element means, without the noise of how it was saved. A default-constructed one is a missing element.
struct Part {
  enum class Listing { single, ordered, unordered };

  bool exists() const { return element != nullptr; }
  bool is_node() const { return subject == Subject::step || subject == Subject::entry; }
  /// The first child with this tag, or a missing part.
  const Part& child(std::string_view child_tag) const;

  const Element* element = nullptr;
  Span outer;
  Span inner;
  std::string tag;    ///< In small letters.
  std::string group;  ///< Siblings that share it are one list.
  std::string key;    ///< What tells it from others in its list, if anything does.
  std::string name;   ///< The key, fit to be shown.
  std::string label;  ///< For a subject, its title.
  std::optional<Subject> subject;
  Listing listing = Listing::single;
  bool is_layout = false;
  bool is_whole = false;   ///< Its children make sense only together, so they are not merged one by one.
  bool is_phrase = false;  ///< `shown` speaks for its children too.

  std::string value;       ///< In one spelling, and empty for the default. It may be a secret.
  std::string shown;       ///< As written, with secrets masked.
  std::string_view usual;  ///< The default.
  /// Equal for parts that mean the same, and 0 for one that says nothing. Only `with_layout` sees where boxes are.
  int meaning = 0;
  int with_layout = 0;
  std::vector<Part> children;
};

using Parts = std::vector<const Part*>;

const Part& missing_part();
/// A missing part past the end.
inline const Part& part_at(const Parts& parts, std::size_t index) {
  return index < parts.size() ? *parts[index] : missing_part();
}

/// The site of a setting of what is at `outer`.
Site site_of_setting(const Site& outer, const Part& part);
/// The site of a list's item, which is at `index`.
Site site_of_item(const Site& outer, const Part& item, std::size_t index);
/// The site of the list that the item is in.
Site site_of_list(const Site& outer, const Part& item);

/// One "label: value" for each setting that is not the default, and for each item of a list.
std::vector<std::string> settings_of(const Part& part);
/// The value or the settings, on one line. `other` is another version, which knows the default if `part` is missing.
std::string summary_of(const Part& part, const Part& other = missing_part());
/// Their names, or else their summaries.
std::string names_of(const Parts& items);

}  // namespace samovar::meta
