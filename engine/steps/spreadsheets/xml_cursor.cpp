#include "engine/steps/spreadsheets/xml_cursor.h"

#include <algorithm>
#include <span>

#include <libxml/parser.h>

#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/cell.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

constexpr int max_depth = 256;
constexpr std::size_t max_tree_nodes = 2'000'000;

std::string_view view(const xmlChar* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }
std::string_view view(const xmlChar* begin, const xmlChar* end) {
  return {reinterpret_cast<const char*>(begin), reinterpret_cast<const char*>(end)};
}

std::string qualified(std::string_view prefix, std::string_view name) {
  return prefix.empty() ? std::string(name) : fmt::format("{}:{}", prefix, name);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char character : text) {
    switch (character) {
      case '&': markup += "&amp;"; break;
      case '<': markup += "&lt;"; break;
      case '>': markup += "&gt;"; break;
      case '"': markup += "&quot;"; break;
      case '\t': markup += "&#9;"; break;
      case '\n': markup += "&#10;"; break;
      case '\r': markup += "&#13;"; break;
      default: markup += character;
    }
  }
  return markup;
}

std::string_view XmlNode::get(std::string_view attribute) const {
  for (const auto& [key, value] : attributes) {
    if (key == attribute) return value;
  }
  return {};
}

void XmlNode::set(std::string_view attribute, std::string value) {
  const auto found = std::ranges::find_if(attributes, [&](const auto& pair) { return pair.first == attribute; });
  (found != attributes.end() ? *found : attributes.emplace_back(attribute, "")).second = std::move(value);
}

void XmlNode::unset(std::string_view attribute) {
  std::erase_if(attributes, [&](const auto& pair) { return pair.first == attribute; });
}

const XmlNode& XmlNode::operator[](std::string_view child) const {
  static const XmlNode none;
  const auto found = std::ranges::find(children, child, &XmlNode::name);
  return found != children.end() ? *found : none;
}

XmlNode& XmlNode::ensure(std::string_view child, std::initializer_list<std::string_view> followers) {
  const auto found = std::ranges::find(children, child, &XmlNode::name);
  if (found != children.end()) return *found;
  return *children.insert(std::ranges::find_first_of(children, followers, {}, &XmlNode::name), {std::string(child)});
}

void XmlNode::remove(std::string_view child) {
  std::erase_if(children, [&](const XmlNode& node) { return node.name == child; });
}

std::string XmlNode::attribute_markup() const {
  std::string all;
  for (const auto& [key, value] : attributes) all += fmt::format(R"( {}="{}")", key, escaped(value));
  return all;
}

std::string XmlNode::start_tag() const { return fmt::format("<{}{}>", qualified(prefix, name), attribute_markup()); }
std::string XmlNode::end_tag() const { return fmt::format("</{}>", qualified(prefix, name)); }

std::string XmlNode::markup() const {
  std::string all = start_tag();
  if (children.empty() && text.empty()) return all.insert(all.size() - 1, "/");
  all += escaped(text);
  for (const XmlNode& child : children) all += child.markup();
  return all + end_tag();
}

/// Has libxml2 parse a piece at a time, and queues what it reports.
class XmlCursor::Parser {
 public:
  /// Names and prefixes are in libxml2's dictionary, which lasts as long as the parser.
  struct Attribute {
    std::string_view prefix;
    std::string_view name;
    std::string value;
  };
  struct Event {
    int depth = 0;
    bool is_end = false;
    std::string_view prefix;
    std::string_view name;
    std::string text;
    std::size_t first_attribute = 0;
    std::size_t attribute_count = 0;
  };

  Parser(std::unique_ptr<ByteSource> bytes, std::string part) : bytes_(std::move(bytes)), part_(std::move(part)) {
    [[maybe_unused]] static const bool initialised = (xmlInitParser(), true);
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = &on_start;
    handler.endElementNs = &on_end;
    handler.characters = handler.ignorableWhitespace = handler.cdataBlock = &on_text;
    handler.internalSubset = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
      static_cast<Parser*>(self)->refuse("has a document type declaration");
    };
    handler.serror = [](void*, auto) {};
    context_.reset(xmlCreatePushParserCtxt(&handler, this, nullptr, 0, nullptr));
    if (!context_) throw std::bad_alloc();
    // With no declarations, the entities to replace are the five built-in ones.
    xmlCtxtUseOptions(context_.get(), XML_PARSE_NONET | XML_PARSE_NOENT);
    advance();
  }

  const Event& event() const { return events_[at_]; }
  std::span<const Attribute> attributes() const {
    return std::span(attributes_).subspan(event().first_attribute, event().attribute_count);
  }

  void advance() {
    if (++at_ < events_.size()) return;
    at_ = 0;
    events_.clear();
    attributes_.clear();
    while (events_.empty()) {
      require_intact(!ended_);
      const std::size_t count = bytes_->fill(piece_.data(), piece_.size());
      ended_ = count < piece_.size();
      const int outcome = xmlParseChunk(context_.get(), piece_.data(), static_cast<int>(count), ended_ ? 1 : 0);
      if (!refusal_.empty()) throw BadFile("its part {} {}", part_, refusal_);
      if (context_->wellFormed != 0 && (outcome == 0 || context_->disableSAX == 0)) continue;
      const xmlError* error = xmlCtxtGetLastError(context_.get());
      const bool has_cause = error != nullptr && error->message != nullptr;
      throw BadFile("its part {} is damaged: {}", part_, has_cause ? meta::trimmed(error->message) : "it is not XML");
    }
  }

 private:
  static void on_start(void* data, const xmlChar* name, const xmlChar* prefix, const xmlChar* /*uri*/,
                       int namespace_count, const xmlChar** namespaces, int attribute_count, int /*defaulted*/,
                       const xmlChar** attributes) {
    Parser& self = *static_cast<Parser*>(data);
    const std::size_t first = self.attributes_.size();
    for (; namespace_count > 0; --namespace_count, namespaces += 2) {
      const bool is_default = namespaces[0] == nullptr;
      self.attributes_.push_back(
          {is_default ? "" : "xmlns", is_default ? "xmlns" : view(namespaces[0]), std::string(view(namespaces[1]))});
    }
    for (; attribute_count > 0; --attribute_count, attributes += 5) {
      self.attributes_.push_back(
          {view(attributes[1]), view(attributes[0]), std::string(view(attributes[3], attributes[4]))});
    }
    self.events_.push_back(
        {++self.depth_, false, view(prefix), view(name), {}, first, self.attributes_.size() - first});
    if (self.depth_ > max_depth) self.refuse("is nested too deeply");
  }

  static void on_end(void* data, const xmlChar* /*name*/, const xmlChar* /*prefix*/, const xmlChar* /*uri*/) {
    Parser& self = *static_cast<Parser*>(data);
    self.events_.push_back({self.depth_--, true});
  }

  static void on_text(void* data, const xmlChar* text, int size) {
    Parser& self = *static_cast<Parser*>(data);
    if (self.depth_ > 0) self.events_.push_back({self.depth_ + 1, false, {}, {}, std::string(view(text, text + size))});
  }

  /// No exception may pass through libxml2.
  void refuse(std::string_view why) {
    refusal_ = why;
    xmlStopParser(context_.get());
  }

  std::unique_ptr<ByteSource> bytes_;
  std::string part_;
  std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxtPtr)> context_{nullptr, &xmlFreeParserCtxt};
  std::string piece_ = std::string(std::size_t{16} << 10, '\0');
  std::vector<Event> events_;
  std::vector<Attribute> attributes_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool ended_ = false;
  std::string_view refusal_;
};

XmlCursor::XmlCursor(std::unique_ptr<ByteSource> bytes, std::string part)
    : parser_(std::make_unique<Parser>(std::move(bytes), std::move(part))) {}
XmlCursor::~XmlCursor() = default;

bool XmlCursor::next_inside(int outer) {
  do {
    parser_->advance();
  } while (parser_->event().is_end && depth() > outer);
  return !parser_->event().is_end;
}

bool XmlCursor::next_child(int outer) {
  while (next_inside(outer)) {
    if (depth() == outer + 1 && !name().empty()) return true;
  }
  return false;
}

int XmlCursor::depth() const { return parser_->event().depth; }
std::string_view XmlCursor::name() const { return parser_->event().name; }
std::string_view XmlCursor::text() const { return parser_->event().text; }

std::string_view XmlCursor::attribute(std::string_view wanted, std::string_view prefix) const {
  for (const Parser::Attribute& found : parser_->attributes()) {
    if (found.name == wanted && (prefix.empty() ? found.prefix != "xmlns" : found.prefix == prefix)) return found.value;
  }
  return {};
}

XmlNode XmlCursor::tag() const {
  XmlNode node{.name = std::string(name()), .prefix = std::string(parser_->event().prefix)};
  for (const Parser::Attribute& found : parser_->attributes()) {
    node.attributes.emplace_back(qualified(found.prefix, found.name), found.value);
  }
  if (depth() == 1 && !node.prefix.empty()) node.set("xmlns", std::string(attribute(node.prefix, "xmlns")));
  return node;
}

std::string XmlCursor::take_text() {
  std::string all;
  for (const int outer = depth(); next_inside(outer); limit_text(all.size())) all += text();
  return all;
}

XmlNode XmlCursor::take_tree() {
  std::size_t nodes = 0;
  return take_tree(nodes);
}

XmlNode XmlCursor::take_tree(std::size_t& nodes) {
  if (++nodes > max_tree_nodes) throw BadFile("a part has more than {} elements, which is the limit", max_tree_nodes);
  XmlNode node = tag();
  for (const int outer = depth(); next_inside(outer);) {
    node.text += text();
    if (!name().empty()) node.children.push_back(take_tree(nodes));
  }
  if (!node.children.empty()) node.text.clear();
  return node;
}

void XmlCursor::skip() {
  for (const int outer = depth(); next_inside(outer);) continue;
}

}  // namespace samovar::engine::sheets
