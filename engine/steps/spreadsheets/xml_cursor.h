#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/files/byte_source.h"

/// The XML inside xlsx and ods files. Elements go by their names without a prefix.
namespace samovar::engine::sheets {

/// An element that is changed and written again. It has children or text, not both.
struct XmlNode {
  /// Attributes go by their names with the prefix. One that is missing is empty.
  std::string_view get(std::string_view attribute) const;
  void set(std::string_view attribute, std::string value);
  void unset(std::string_view attribute);

  /// An empty node if there is no such child.
  const XmlNode& operator[](std::string_view child) const;
  /// Adds the child if it is missing: before the first of `followers`, or else at the end.
  XmlNode& ensure(std::string_view child, std::initializer_list<std::string_view> followers = {});
  void remove(std::string_view child);

  std::string attribute_markup() const;
  std::string start_tag() const;
  std::string end_tag() const;
  std::string markup() const;

  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlNode> children;
  std::string text;
  std::string prefix;
};

/// Fit for text and for attributes.
std::string escaped(std::string_view text);

/// Walks through a document in flat memory. A malformed one, or one with a document type declaration and so with
/// entities, is a BadFile. It starts on the root, whose depth is 1. Views last until it moves.
class XmlCursor {
 public:
  XmlCursor(std::unique_ptr<ByteSource> bytes, std::string part);
  ~XmlCursor();
  XmlCursor(const XmlCursor&) = delete;
  XmlCursor& operator=(const XmlCursor&) = delete;

  /// Moves to the next start tag or text within the open element of this depth. False at that element's end.
  bool next_inside(int outer);
  /// The same for its next child element.
  bool next_child(int outer);

  int depth() const;
  /// Empty on text.
  std::string_view name() const;
  std::string_view text() const;
  /// With any prefix, unless one is given. Empty if it is missing.
  std::string_view attribute(std::string_view wanted, std::string_view prefix = {}) const;
  /// The element without its content. A root with a prefix makes its namespace the default one too, so that elements
  /// can be added without a prefix.
  XmlNode tag() const;

  /// These move to the end of the element.
  std::string take_text();
  XmlNode take_tree();
  void skip();

 private:
  class Parser;

  XmlNode take_tree(std::size_t& nodes);

  std::unique_ptr<Parser> parser_;
};

}  // namespace samovar::engine::sheets
