#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <libxml/tree.h>

#include "engine/files/byte_source.h"

/// Users' XML as libxml2's trees. Nothing but the given bytes is ever read: no DTD, no external entity, no network.
namespace samovar::engine::xml {

constexpr int max_depth = 1000;
/// Of the bytes that are read, with no element dropped.
constexpr std::size_t max_tree_bytes = std::size_t{512} << 20;
/// What a document's own entities may add to it, or as much as its size if that is more.
constexpr std::size_t free_entity_bytes = std::size_t{10} << 20;
constexpr int max_entity_depth = 16;
constexpr int max_entities_in_text = 1000;

using Tree = std::unique_ptr<xmlDoc, void (*)(xmlDoc*)>;

/// Watches a tree grow. It may throw.
class Listener {
 public:
  enum class Next {
    go_on,
    drop,  ///< Frees the element that has ended, so that a document of any size can be read.
    stop
  };

  /// The element has its attributes, and no content yet. What came before it may be removed.
  virtual Next started(xmlNode& element, int line) = 0;
  virtual Next ended(xmlNode& /*element*/, int /*line*/) { return Next::go_on; }

 protected:
  ~Listener() = default;
};

struct Reading {
  std::string_view name;    ///< For messages.
  bool is_decoded = false;  ///< The bytes are UTF-8, whatever the document declares.
  bool drops_comments = false;
  Listener* listener = nullptr;
};

/// Null if the listener stops it. Throws UserError, with the name and line, if it is malformed or past a limit.
Tree parse(ByteSource& bytes, const Reading& reading);

/// Keeps libxml2 from printing its complaints on this thread.
void silence_library();

inline std::string_view text_of(const xmlChar* text) {
  return text != nullptr ? std::string_view(reinterpret_cast<const char*>(text)) : std::string_view();
}
inline const xmlChar* characters(const std::string& text) { return reinterpret_cast<const xmlChar*>(text.c_str()); }

/// With its prefix.
std::string full_name(const xmlNs* space, const xmlChar* name);
std::string content_of(const xmlAttr& attribute);
void remove(xmlNode& node);

/// Takes an element out of a default namespace, so that a plain name in a path matches it.
void hide_default_namespace(xmlNode& element);
/// Hidden or not.
const xmlNs* namespace_of(const xmlNode& element);

}  // namespace samovar::engine::xml
