#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "meta/document.h"

/// What a search looks at in a stored blob. The index and the search itself both read it from here, and so agree.
namespace samovar::store {

/// One text of a document: a name, a setting, SQL or a note.
struct Passage {
  const meta::Element& element;
  const meta::Node* node;    ///< Null outside any step or entry.
  std::string_view setting;  ///< The tags that lead to it from the node, or else from the root.
};

/// Leaves out what Spoon writes by itself: positions, dates of saving, the columns of log tables, hops.
void each_passage(const meta::Document& document, const std::function<void(const Passage&)>& visit);

/// Null unless the bytes are one of Kettle's files, whatever they are called.
std::unique_ptr<meta::Document> as_document(std::string_view bytes);

/// A plain file as UTF-8, with `?` for each byte that is not. Empty if the file is binary.
std::string as_text(std::string_view bytes);

/// Runs of letters, digits and underscores, in any script. Chinese has no spaces, so a word may be a whole sentence.
void each_word(std::string_view text, const std::function<void(std::string_view)>& visit);

/// Each word once, case-folded and followed by a space.
class WordList {
 public:
  void add(std::string_view text);
  /// Empty if they are too many to be worth keeping.
  std::optional<std::string> take() &&;

 private:
  std::unordered_set<std::string> seen_;
  std::string list_;
};

}  // namespace samovar::store
