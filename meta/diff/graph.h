#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "meta/diff/reading.h"

namespace samovar::meta {

/// The new names of steps or entries, by the name_key() of their old ones.
using Renames = std::map<std::string, std::string>;

/// The steps or entries of a reading, which must outlast it, and every place that names them. Keys are name_key()s.
class Graph {
 public:
  struct Box {
    std::string_view name;
    const Part* part = nullptr;
    std::set<std::string> sources;    ///< Where its hops come from.
    std::set<std::string> targets;    ///< Where they go.
    std::set<std::string> referrers;  ///< The steps whose settings name it.
  };

  struct Edits {
    bool empty() const { return renames.empty() && erased.empty() && cut.empty(); }

    Renames renames;
    std::set<std::string> erased;                       ///< They go with their hops, and references become blank.
    std::set<std::pair<std::string, std::string>> cut;  ///< Hops, from and to.
  };

  Graph(const Reading& reading, Reader& reader);

  const std::map<std::string, Box>& boxes() const { return boxes_; }
  const Box* find(const std::string& key) const;

  /// The file's bytes after the edits.
  std::string edited(const Edits& edits) const;

 private:
  struct Mention {
    const Element* element;
    const Element* holder;  ///< The step, entry, hop or error handling that it is in.
    bool is_vital;          ///< Whether the holder is nothing without it.
  };

  void add_mention(const Element* element, const Element& holder, bool is_vital);
  void add_reference(const Element* element, const Element& holder, const std::string& referrer);

  const Document& document_;
  std::map<std::string, Box> boxes_;
  std::vector<Mention> mentions_;
};

}  // namespace samovar::meta
