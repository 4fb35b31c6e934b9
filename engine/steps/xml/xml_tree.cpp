#include "engine/steps/xml/xml_tree.h"

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <utility>

#include <libxml/SAX2.h>
#include <libxml/entities.h>
#include <libxml/parser.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine::xml {
namespace {

/// Stands between libxml2's parser and its own tree builder.
class Builder {
 public:
  Builder(ByteSource& bytes, const Reading& reading) : bytes_(bytes), reading_(reading) {}

  Tree build() {
    silence_library();
    const auto read = [](void* self, char* buffer, int size) {
      return static_cast<Builder*>(self)->read(buffer, size);
    };
    parser_.reset(xmlCreateIOParserCtxt(nullptr, nullptr, read, nullptr, this, XML_CHAR_ENCODING_NONE));
    if (!parser_) throw std::bad_alloc();
    xmlCtxtUseOptions(parser_.get(), XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_BIG_LINES |
                                         (reading_.is_decoded ? XML_PARSE_IGNORE_ENC : 0));
    parser_->_private = this;
    take_events(*parser_->sax);
    // Bytes that do not fit the declared encoding are reported without the parser.
    xmlSetStructuredErrorFunc(this, [](void* self, auto* error) {
      if (error->domain == XML_FROM_I18N) static_cast<Builder*>(self)->has_bad_bytes_ = true;
    });
    xmlParseDocument(parser_.get());
    silence_library();

    Tree tree(parser_->myDoc, &xmlFreeDoc);
    if (thrown_) std::rethrow_exception(thrown_);
    if (stopped_) return {nullptr, &xmlFreeDoc};
    if (!tree || parser_->wellFormed == 0 || has_bad_bytes_) fail("the XML is malformed");
    return tree;
  }

 private:
  static xmlParserCtxt& parser_of(void* context) { return *static_cast<xmlParserCtxt*>(context); }

  /// Nothing may throw through libxml2. The text of an entity is read by a parser of its own, with the same builder.
  template <typename Action>
  static void guard(void* context, const Action& action) {
    xmlParserCtxt& parser = parser_of(context);
    Builder& self = *static_cast<Builder*>(parser._private);
    try {
      if (!self.stopped_) action(self);
    } catch (...) {
      self.thrown_ = std::current_exception();
      self.stopped_ = true;
    }
    if (!self.stopped_) return;
    parser.disableSAX = 1;
    parser.wellFormed = 0;
  }

  void take_events(xmlSAXHandler& events) const {
    events.externalSubset = nullptr;
    events.resolveEntity = nullptr;
    if (reading_.drops_comments) events.comment = nullptr;
    events.startElementNs = [](void* context, auto... parts) {
      guard(context, [&](Builder& self) {
        xmlSAX2StartElementNs(context, parts...);
        self.start_element();
      });
    };
    events.endElementNs = [](void* context, auto... parts) {
      guard(context, [&](Builder& self) {
        xmlNode& element = *self.parser_->node;
        xmlSAX2EndElementNs(context, parts...);
        self.end_element(element);
      });
    };
    events.entityDecl = [](void* context, const xmlChar* name, int type, const xmlChar*, const xmlChar*,
                           xmlChar* content) {
      guard(context, [&](Builder& self) { self.declare_entity(name, type, content); });
    };
    events.getEntity = [](void* context, const xmlChar* name) {
      xmlEntity* found = nullptr;
      guard(context, [&](Builder& self) { found = self.use_entity(name); });
      return found;
    };
    events.serror = [](void* context, auto* error) {
      if (error->level != XML_ERR_FATAL && error->code != XML_ERR_NO_MEMORY) return;
      const std::string_view message = error->message != nullptr ? error->message : "the XML is malformed";
      guard(context, [&](Builder& self) { self.fail(message.substr(0, message.find('\n'))); });
    };
  }

  int line() const { return parser_->inputNr > 0 ? parser_->inputTab[0]->line : 1; }

  [[noreturn]] void fail(std::string_view cause) const {
    throw UserError("{}, line {}: {}", reading_.name, line(),
                    has_bad_bytes_ ? "the bytes do not fit the document's encoding" : meta::trimmed(cause));
  }

  int read(char* buffer, int size) {
    std::size_t count = 0;
    guard(parser_.get(), [&](Builder& /*self*/) {
      if (read_ - read_at_last_drop_ > max_tree_bytes) {
        fail(fmt::format("more than the limit of {} MiB would be held in memory", max_tree_bytes >> 20));
      }
      count = bytes_.fill(buffer, size);
    });
    read_ += count;
    return static_cast<int>(count);
  }

  void start_element() {
    // libxml2's own limits guard the DTD. From here on ours apply, which allow long texts.
    parser_->options |= XML_PARSE_HUGE;
    entities_in_text_ = 0;
    if (parser_->nodeNr > max_depth) fail(fmt::format("elements are nested more than {} deep", max_depth));
    if (parser_->node == nullptr) throw std::bad_alloc();
    if (reading_.listener != nullptr) {
      stopped_ = reading_.listener->started(*parser_->node, line()) == Listener::Next::stop;
    }
  }

  void end_element(xmlNode& element) {
    entities_in_text_ = 0;
    if (reading_.listener == nullptr) return;
    const Listener::Next next = reading_.listener->ended(element, line());
    stopped_ = next == Listener::Next::stop;
    if (next != Listener::Next::drop) return;
    while (element.prev != nullptr && (element.prev->type == XML_COMMENT_NODE || xmlIsBlankNode(element.prev) != 0)) {
      remove(*element.prev);
    }
    remove(element);
    // What the builder remembers of the last text node was about one that is now gone.
    parser_->nodelen = parser_->nodemem = 0;
    read_at_last_drop_ = read_;
  }

  /// An external entity is declared as an empty one, so that libxml2 has nothing to load.
  void declare_entity(const xmlChar* name, int type, xmlChar* content) {
    const bool is_parameter = type == XML_INTERNAL_PARAMETER_ENTITY || type == XML_EXTERNAL_PARAMETER_ENTITY;
    const bool is_internal = type == XML_INTERNAL_PARAMETER_ENTITY || type == XML_INTERNAL_GENERAL_ENTITY;
    if (!is_internal && !is_parameter) external_.emplace(text_of(name));
    xmlChar nothing = 0;
    xmlSAX2EntityDecl(parser_.get(), name, is_parameter ? XML_INTERNAL_PARAMETER_ENTITY : XML_INTERNAL_GENERAL_ENTITY,
                      nullptr, nullptr, is_internal ? content : &nothing);
  }

  xmlEntity* use_entity(const xmlChar* name) {
    xmlEntity* entity = xmlGetDocEntity(parser_->myDoc, name);
    if (parser_->inSubset != 0) return entity;
    if (entity == nullptr) fail(fmt::format("the entity &{}; is not declared in the document", text_of(name)));
    if (++entities_in_text_ > max_entities_in_text) {
      fail(fmt::format("one text uses entities more than {} times", max_entities_in_text));
    }
    expanded_ += expanded_size(*entity, 1);
    require_within_limit(expanded_);
    return entity;
  }

  void require_within_limit(std::size_t expanded) const {
    if (expanded <= std::max(free_entity_bytes, read_)) return;
    fail(fmt::format("entities expand to more than the limit of {} MiB", free_entity_bytes >> 20));
  }

  std::size_t expanded_size(const xmlEntity& entity, int depth) {
    if (entity.etype == XML_INTERNAL_PREDEFINED_ENTITY) return 1;
    if (const auto known = sizes_.find(&entity); known != sizes_.end()) return known->second;
    const std::string_view name = text_of(entity.name);
    const std::string_view text = text_of(entity.content);
    if (depth > max_entity_depth) fail(fmt::format("entities are nested more than {} deep", max_entity_depth));
    if (external_.contains(name)) fail(fmt::format("the entity &{}; is external, and those are never read", name));
    if (text.find('<') != std::string_view::npos) {
      fail(fmt::format("the entity &{}; holds markup, which is not supported", name));
    }
    std::size_t size = text.size();
    for (std::size_t at = 0; (at = text.find('&', at)) != std::string_view::npos;) {
      ++at;
      const std::string used(text.substr(at, text.find_first_of(";&", at) - at));
      if (const xmlEntity* inner = xmlGetDocEntity(parser_->myDoc, characters(used))) {
        size += expanded_size(*inner, depth + 1);
      }
      require_within_limit(size);
    }
    return sizes_[&entity] = size;
  }

  ByteSource& bytes_;
  const Reading& reading_;
  std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser_{nullptr, &xmlFreeParserCtxt};
  std::exception_ptr thrown_;
  bool stopped_ = false;
  bool has_bad_bytes_ = false;
  std::size_t read_ = 0;
  std::size_t read_at_last_drop_ = 0;
  std::set<std::string, std::less<>> external_;
  std::map<const xmlEntity*, std::size_t> sizes_;
  std::size_t expanded_ = 0;
  int entities_in_text_ = 0;
};

void print_nothing(void* /*context*/, const char* /*format*/, ...) {}  // NOLINT(modernize-avoid-variadic-functions)

}  // namespace

Tree parse(ByteSource& bytes, const Reading& reading) { return Builder(bytes, reading).build(); }

void silence_library() {
  [[maybe_unused]] static const bool initialised = (xmlInitParser(), true);
  xmlSetGenericErrorFunc(nullptr, &print_nothing);
  xmlSetStructuredErrorFunc(nullptr, nullptr);
}

std::string full_name(const xmlNs* space, const xmlChar* name) {
  if (space == nullptr || space->prefix == nullptr) return std::string(text_of(name));
  return fmt::format("{}:{}", text_of(space->prefix), text_of(name));
}

std::string content_of(const xmlAttr& attribute) {
  std::string text;
  for (const xmlNode* part = attribute.children; part != nullptr; part = part->next) text += text_of(part->content);
  return text;
}

void remove(xmlNode& node) {
  xmlUnlinkNode(&node);
  xmlFreeNode(&node);
}

void hide_default_namespace(xmlNode& element) {
  if (element.ns != nullptr && element.ns->prefix == nullptr) element._private = std::exchange(element.ns, nullptr);
}

const xmlNs* namespace_of(const xmlNode& element) {
  return element.ns != nullptr ? element.ns : static_cast<const xmlNs*>(element._private);
}

}  // namespace samovar::engine::xml
