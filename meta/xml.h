#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace samovar::meta {

constexpr std::size_t max_document_bytes = std::size_t{16} << 20;
constexpr std::size_t max_document_depth = 100;

/// A stretch of XmlDocument::text().
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// An XML element and all below it. Paths are tag names joined by `/`; as in Kettle, they match in any letter case.
struct Element {
  std::string name;
  /// The element's own character data, with entities and CDATA resolved and blanks kept.
  std::string text;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<Element> children;
  int line = 0;
  Span outer;  ///< From the start tag to the end tag, both included.
  Span inner;  ///< Between the tags. For `<tag/>`, empty and at `outer.end`.

  /// The first element at `path`, or null. The empty path is this element.
  const Element* find(std::string_view path) const;
  /// Every element that has the path's last name, under the first match of the rest.
  std::vector<const Element*> find_all(std::string_view path) const;
  /// The text at `path`; empty if nothing is there.
  std::string_view text_at(std::string_view path) const;
  /// Kettle's reading of a flag: Y, yes or true, in any case.
  bool flag_at(std::string_view path, bool if_missing = false) const;
  /// The value of an XML attribute, or null.
  const std::string* attribute(std::string_view wanted) const;
};

struct Edit {
  Span span;
  std::string replacement;  ///< Markup: pass text through escape_xml.
};

/// A parsed file that remembers where everything stood, so that an edit leaves all other bytes alone. Immutable.
class XmlDocument {
 public:
  /// Reads any encoding that the file declares. Throws UserError, as "NAME:LINE: cause", for malformed XML, a document
  /// type declaration (so no entity is ever loaded or expanded) and input past the limits.
  XmlDocument(std::string_view bytes, std::string_view name, std::size_t max_bytes = max_document_bytes);

  const Element& root() const { return root_; }
  /// Empty for UTF-8.
  const std::string& encoding() const { return encoding_; }
  /// The whole file as UTF-8, with its byte order mark and line ends.
  std::string_view text() const { return text_; }
  std::string_view text(Span span) const { return text().substr(span.begin, span.end - span.begin); }

  /// The file's bytes, in its own encoding, after the edits, which must not overlap.
  std::string edited(std::vector<Edit> edits) const;

 private:
  std::string encoding_;
  std::string text_;
  Element root_;
};

std::string escape_xml(std::string_view text);

}  // namespace samovar::meta
