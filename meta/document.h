#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "meta/path.h"
#include "meta/xml.h"

namespace samovar::meta {

/// A step of a transformation or an entry of a job.
struct Node {
  std::string_view name;
  std::string_view type;
  int copy = 0;  ///< Tells apart the boxes of a job entry that is drawn several times.
  const Element* element = nullptr;
};

struct Hop {
  /// When a job follows the hop. In a transformation, always.
  enum class When { always, on_true, on_false };

  std::string_view from;
  std::string_view to;
  int from_copy = 0;
  int to_copy = 0;
  bool enabled = true;
  When when = When::always;
  const Element* element = nullptr;
};

struct Parameter {
  std::string_view name;
  std::string_view default_value;
  std::string_view description;
};

/// One of Kettle's XML files, whole, with views of the parts that every type shares. Immutable. The views point into
/// the document, so it cannot be copied or moved.
class Document {
 public:
  /// `source` names the file in messages. Throws UserError unless the bytes are well-formed and Kettle's.
  Document(std::string_view bytes, std::string source);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const std::string& source() const { return source_; }
  const XmlDocument& xml() const { return xml_; }
  const Element& root() const { return xml_.root(); }
  /// What the root element says, whatever the file is called.
  Kind kind() const { return kind_; }
  /// Throws a UserError that says what the file is instead.
  void require_kind(Kind wanted) const;

  /// The element with the name, description and parameters: `<info>` in a transformation, else the root.
  const Element& info() const;
  /// The name written inside the file, which often differs from the file's.
  std::string_view name() const { return info().text_at("name"); }

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Hop>& hops() const { return hops_; }
  std::vector<Parameter> parameters() const;

 private:
  std::string source_;
  XmlDocument xml_;
  Kind kind_;
  std::vector<Node> nodes_;
  std::vector<Hop> hops_;
};

}  // namespace samovar::meta
